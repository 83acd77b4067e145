package levee.proxy.door.pb;

import java.util.EnumMap;
import java.util.Map;
import levee.proxy.config.Section;

/** The {@code scans} section: how many unpriced scans of each kind may run at once. 0 denies. */
public final class UnpricedCaps {
  private final Map<UnpricedKind, Integer> caps = new EnumMap<>(UnpricedKind.class);

  private UnpricedCaps() {}

  public static UnpricedCaps from(Section section) {
    UnpricedCaps settings = new UnpricedCaps();
    for (UnpricedKind kind : UnpricedKind.values()) {
      settings.caps.put(kind, section.integer(kind.key(), kind.defaultCap()));
    }
    return settings;
  }

  int of(UnpricedKind kind) {
    return caps.getOrDefault(kind, kind.defaultCap());
  }
}
