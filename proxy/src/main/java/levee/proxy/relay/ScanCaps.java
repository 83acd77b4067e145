package levee.proxy.relay;

import java.util.EnumMap;
import java.util.Map;
import levee.proxy.config.Section;

/** The {@code scans} section: how many unpriced scans of each kind may run at once. 0 denies. */
public final class ScanCaps {
  private final Map<ScanKind, Integer> caps = new EnumMap<>(ScanKind.class);

  private ScanCaps() {}

  public static ScanCaps from(Section section) {
    ScanCaps settings = new ScanCaps();
    for (ScanKind kind : ScanKind.values()) {
      settings.caps.put(kind, section.integer(kind.key(), kind.defaultCap()));
    }
    return settings;
  }

  int of(ScanKind kind) {
    return caps.getOrDefault(kind, kind.defaultCap());
  }
}
