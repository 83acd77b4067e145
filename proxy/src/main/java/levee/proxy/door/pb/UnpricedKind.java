package levee.proxy.door.pb;

import java.util.Locale;
import levee.protocol.wire.MessageCode;

/** The requests that walk keys or objects, at a cost that Levee cannot predict. */
enum UnpricedKind {
  LIST_KEYS(4),
  LIST_BUCKETS(4),
  MAP_REDUCE(8),
  /** Index queries are an application's everyday reads, and most are narrow. */
  INDEX(256),
  FOLD(8);

  private final int defaultCap;

  UnpricedKind(int defaultCap) {
    this.defaultCap = defaultCap;
  }

  static UnpricedKind of(int code) {
    return switch (code) {
      case MessageCode.LIST_KEYS, MessageCode.TS_LIST_KEYS -> LIST_KEYS;
      case MessageCode.LIST_BUCKETS -> LIST_BUCKETS;
      case MessageCode.MAP_REDUCE -> MAP_REDUCE;
      case MessageCode.INDEX -> INDEX;
      case MessageCode.BUCKET_FOLD -> FOLD;
      default -> throw new IllegalArgumentException("code " + code + " is not a scan");
    };
  }

  int defaultCap() {
    return defaultCap;
  }

  /** Its key in the {@code scans} section. */
  String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
