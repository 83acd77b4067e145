package levee.proxy.door.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Takes a URL, and a list of them. A node gets a URL that reads the same, and cuts change no list.
 */
public final class UrlTarget {
  private UrlTarget() {}

  public static List<byte[]> seeds() {
    return Stream.of(
            "/ts/v1/%71uery?a#b",
            "http://n:1/ts/v1/tables/t/list_keys\nhttp://n:1/k\n{\"error\":1}",
            "/types/t/buckets/b/keys?keys=true",
            "/riak/%/%ff/é",
            "*")
        .map(url -> url.getBytes(UTF_8))
        .toList();
  }

  public static void fuzzerTestOneInput(byte[] input) {
    ByteBuf bytes = Unpooled.wrappedBuffer(input);
    int cut = Math.floorMod(Arrays.hashCode(input), input.length + 1);
    KeyUrls urls = new KeyUrls("https://levee");
    String inTwo =
        urls.rewrite(bytes.slice(0, cut)).toString(ISO_8859_1)
            + urls.rewrite(bytes.slice(cut, input.length - cut)).toString(ISO_8859_1);
    if (!inTwo.equals(new KeyUrls("https://levee").rewrite(bytes).toString(ISO_8859_1))) {
      throw new AssertionError("a cut at " + cut + " changes the list");
    }
    Route route;
    try {
      route = Route.of("POST", new String(input, ISO_8859_1));
    } catch (HttpError expected) {
      return;
    }
    if (!Route.of("POST", route.target()).equals(route)) {
      throw new AssertionError("the node's URL reads differently");
    }
  }
}
