package levee.proxy.config;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Compares settings by their values, so that another spelling of a value is no change. */
public final class ChangedKeys {
  private ChangedKeys() {}

  /** The paths of the keys that differ, in alphabetical order. */
  public static <T extends Record> List<String> between(T before, T after) {
    return under("", before, after).sorted().toList();
  }

  private static Stream<String> under(String prefix, Object before, Object after) {
    return Arrays.stream(before.getClass().getRecordComponents())
        .flatMap(
            component -> {
              String path = prefix + Binder.key(component);
              Object old = Binder.value(component, before);
              Object now = Binder.value(component, after);
              if (old.equals(now)) {
                return Stream.empty();
              }
              return Binder.isSection(component.getType())
                  ? under(path + ".", old, now)
                  : Stream.of(path);
            });
  }
}
