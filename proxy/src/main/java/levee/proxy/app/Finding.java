package levee.proxy.app;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * The result of one check.
 *
 * @param detail what was found and, unless all is well, the fix
 */
public record Finding(Status status, String subject, String detail) {
  /** How much a finding matters. */
  public enum Status {
    OK,
    /** Levee would work, but perhaps not as meant. */
    WARN,
    FAIL;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Finding ok(String subject, String detail) {
    return new Finding(Status.OK, subject, detail);
  }

  static Finding warn(String subject, String detail) {
    return new Finding(Status.WARN, subject, detail);
  }

  static Finding fail(String subject, String detail) {
    return new Finding(Status.FAIL, subject, detail);
  }
}
