package levee.proxy.door;

/** The {@code scans} section: how many unpriced scans of each kind may run at once. 0 denies. */
public record UnpricedCaps(int listKeys, int listBuckets, int mapReduce, int index, int fold) {
  int of(UnpricedKind kind) {
    return switch (kind) {
      case LIST_KEYS -> listKeys;
      case LIST_BUCKETS -> listBuckets;
      case MAP_REDUCE -> mapReduce;
      case INDEX -> index;
      case FOLD -> fold;
    };
  }
}
