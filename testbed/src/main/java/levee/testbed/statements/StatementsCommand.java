package levee.testbed.statements;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.Callable;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Encoding;
import levee.testbed.process.Addresses;
import levee.testbed.statements.Outcome.Finding;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code levee testbed statements}. */
@Command(
    name = "statements",
    description = {
      "Check Levee's reading of generated SQL against a real node. Exits with 1 on a difference.",
      "Use a spare node: this leaves eight small tables, and crashes connections on purpose."
    })
public final class StatementsCommand implements Callable<Integer> {
  private static final int MAX_DETAIL = 400;

  @Option(
      names = "--node",
      paramLabel = "HOST:PORT",
      required = true,
      converter = Addresses.Converter.class,
      description = "The node to ask.")
  InetSocketAddress node = Addresses.loopback(0);

  @Option(names = "--count", description = "How many statements to try (${DEFAULT-VALUE}).")
  int count = 20_000;

  @Option(names = "--seed", description = "The seed of the statements (${DEFAULT-VALUE}).")
  long seed = 1;

  @Option(names = "--verbose", description = "Print every statement, not only the differences.")
  boolean verbose;

  @Spec CommandSpec spec = CommandSpec.create();

  StatementsCommand() {}

  @Override
  public Integer call() throws IOException {
    if (count < 1) {
      throw new IllegalArgumentException("--count must be at least 1");
    }
    PrintWriter out = spec.commandLine().getOut();
    Map<Outcome, Integer> counts = new EnumMap<>(Outcome.class);
    try (Oracle oracle = new Oracle(node)) {
      oracle.plant();
      ZoneOffset zone = oracle.zone();
      RiakVersion version = oracle.version();
      Differential differential = new Differential(oracle, zone);
      StatementGenerator statements = new StatementGenerator(version, seed);
      for (int i = 0; i < count; i++) {
        Encoding encoding = i % 2 == 0 ? Encoding.PROTOBUF : Encoding.TTB;
        ByteString sql = statements.next();
        Finding finding = compare(differential, encoding, sql);
        counts.merge(finding.outcome(), 1, Integer::sum);
        if (verbose || finding.outcome().fault) {
          String detail = finding.detail().replaceAll("[\\s\\p{Cntrl}]+", " ");
          out.printf(
              "%s\t%s\t%s\t%s%n",
              finding.outcome(),
              encoding,
              printable(sql),
              detail.substring(0, Math.min(MAX_DETAIL, detail.length())));
        }
      }
      out.printf(
          "%,d statements read as %s, seed %d, default zone %s, %d sent again after error 1013%n",
          count, version.release(), seed, zone, oracle.repeats());
      out.printf(
          "%d differed only until they were sent again, and the node died %d times%n",
          differential.passingDifferences(), oracle.deaths());
    }
    for (Outcome outcome : Outcome.values()) {
      out.printf("%,8d  %s%n", counts.getOrDefault(outcome, 0), outcome.description);
    }
    return counts.keySet().stream().anyMatch(outcome -> outcome.fault) ? 1 : 0;
  }

  private static Finding compare(Differential differential, Encoding encoding, ByteString sql)
      throws IOException {
    try {
      return differential.compare(encoding, sql);
    } catch (IOException e) {
      throw new IOException(e.getMessage() + ", while checking " + printable(sql), e);
    }
  }

  private static String printable(ByteString sql) {
    StringBuilder text = new StringBuilder();
    for (byte b : sql.toByteArray()) {
      text.append(b < ' ' ? "\\x" + HexFormat.of().toHexDigits(b) : String.valueOf((char) b));
    }
    return text.toString();
  }
}
