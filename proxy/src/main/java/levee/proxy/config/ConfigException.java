package levee.proxy.config;

/** A setting that cannot be used. The message is one line for the operator: where, and the fix. */
public final class ConfigException extends RuntimeException {
  public ConfigException(String message) {
    super(message.replaceAll("[\\p{Cntrl}\\v]+", " "));
  }
}
