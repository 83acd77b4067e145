package levee.proxy.config;

import java.util.HashMap;
import java.util.Map;
import levee.proxy.app.ServerSettings;

/** Settings for a test that is about one section. */
public final class TestSettings {
  private TestSettings() {}

  /** The defaults, with these keys of the section over them. */
  public static ServerSettings with(String section, Map<String, String> keys) {
    Map<String, String> paths = new HashMap<>();
    keys.forEach((key, value) -> paths.put(section + "." + key, value));
    return ServerSettings.from(Config.of(paths));
  }
}
