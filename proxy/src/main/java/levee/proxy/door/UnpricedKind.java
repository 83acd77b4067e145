package levee.proxy.door;

import java.util.Locale;
import levee.protocol.wire.MessageCode;

/** The requests that walk keys or objects, at a cost that Levee cannot predict. */
public enum UnpricedKind {
  LIST_KEYS,
  LIST_BUCKETS,
  MAP_REDUCE,
  INDEX,
  FOLD;

  public static UnpricedKind of(int code) {
    if (MessageCode.isAaeFold(code)) {
      return FOLD;
    }
    return switch (code) {
      case MessageCode.LIST_KEYS, MessageCode.TS_LIST_KEYS -> LIST_KEYS;
      case MessageCode.LIST_BUCKETS -> LIST_BUCKETS;
      case MessageCode.MAP_REDUCE -> MAP_REDUCE;
      case MessageCode.INDEX -> INDEX;
      case MessageCode.BUCKET_FOLD -> FOLD;
      default -> throw new IllegalArgumentException("code " + code + " is not a scan");
    };
  }

  /** Its key in the {@code scans} section. */
  String key() {
    return name().toLowerCase(Locale.ROOT);
  }
}
