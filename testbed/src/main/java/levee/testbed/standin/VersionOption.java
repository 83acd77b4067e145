package levee.testbed.standin;

import java.util.stream.Stream;
import levee.protocol.schema.RiakVersion;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The option by which a command chooses the version of a simulated node: a picocli mixin. */
public final class VersionOption {
  @Option(
      names = "--riak-version",
      paramLabel = "VERSION",
      converter = Converter.class,
      description = "The Riak TS that a simulated node plays: 1.5.2, the default, or 3.0.0.")
  RiakVersion version = RiakVersion.TS_1_5;

  public RiakVersion chosen() {
    return version;
  }

  /** Reads a release's number, or its first parts. */
  public static RiakVersion parse(String number) {
    return Stream.of(RiakVersion.values())
        .filter(version -> (version.release() + ".").startsWith(number + "."))
        .findFirst()
        .orElseThrow(() -> new TypeConversionException("it must be 1.5.2 or 3.0.0"));
  }

  static final class Converter implements ITypeConverter<RiakVersion> {
    @Override
    public RiakVersion convert(String number) {
      return parse(number);
    }
  }
}
