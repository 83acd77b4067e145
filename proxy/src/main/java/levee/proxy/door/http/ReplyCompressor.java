package levee.proxy.door.http;

import io.netty.handler.codec.compression.CompressionOptions;
import io.netty.handler.codec.compression.StandardCompressionOptions;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpContentCompressor;
import io.netty.handler.codec.http.HttpContentEncoder;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import org.jspecify.annotations.Nullable;

/** Gzips, on request, the bodies that Levee makes. A node decides that for its own. */
final class ReplyCompressor extends HttpContentCompressor {
  /** The fastest level, since it runs on the event loop, with zlib's usual window and memory. */
  private static final CompressionOptions GZIP = StandardCompressionOptions.gzip(1, 15, 8);

  /** The head of a 200 whose body Levee makes. */
  static final class Made extends DefaultHttpResponse {
    Made(HttpHeaders headers) {
      super(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, headers);
    }
  }

  ReplyCompressor() {
    super(0, HttpDoor.MAX_DECODED_REQUESTS, GZIP);
  }

  @Override
  protected HttpContentEncoder.@Nullable Result beginEncode(HttpResponse reply, String accepted)
      throws Exception {
    return reply instanceof Made ? super.beginEncode(reply, accepted) : null;
  }
}
