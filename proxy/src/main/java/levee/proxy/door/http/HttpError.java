package levee.proxy.door.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import levee.proxy.door.ClientLimits;
import levee.proxy.plan.Formats;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;

/** A refusal of the request itself, with the status that names its fault. */
final class HttpError extends RuntimeException {
  private final transient HttpResponseStatus status;
  private final transient Refusal refusal;

  HttpError(HttpResponseStatus status, RefusalReason reason, String text) {
    super(text, null, false, false);
    this.status = status;
    this.refusal = Refusal.of(reason, text);
  }

  static HttpError badRequest(String text) {
    return new HttpError(HttpResponseStatus.BAD_REQUEST, RefusalReason.INVALID, text);
  }

  static HttpError tooSlow(ClientLimits limits) {
    return new HttpError(
        HttpResponseStatus.REQUEST_TIMEOUT,
        RefusalReason.OVER_LIMIT,
        "a request was begun but not finished within %s (limits.frame_time)"
            .formatted(Formats.duration(limits.frameTime())));
  }

  HttpResponseStatus status() {
    return status;
  }

  Refusal refusal() {
    return refusal;
  }
}
