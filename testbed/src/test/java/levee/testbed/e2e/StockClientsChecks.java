package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import levee.protocol.schema.Value;
import levee.testbed.process.Child;
import levee.testbed.process.Programs;
import org.junit.jupiter.api.Test;

/** Basho's own clients, unmodified, write and read through Levee and see its refusals. */
abstract class StockClientsChecks {
  @Test
  void theJavaClientSeesRowsAndRefusals(Deployment deployment) throws Exception {
    var classes = StockClientsChecks.class.getProtectionDomain().getCodeSource().getLocation();
    check(
        deployment,
        new ProcessBuilder(
            Child.java(),
            "-XX:TieredStopAtLevel=1",
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "-cp",
            Path.of(classes.toURI()) + File.pathSeparator + "target/stock-java-client/*",
            StockJavaClient.class.getName()));
  }

  @Test
  void theNodeClientSeesRowsAndRefusals(Deployment deployment) throws Exception {
    Programs.require("npm");
    var folder = new File("src/test/node");
    Programs.output(
        new ProcessBuilder("npm", "ci", "--prefer-offline", "--ignore-scripts", "--no-audit")
            .directory(folder));
    check(deployment, new ProcessBuilder("node", "client.js").directory(folder));
  }

  private static void check(Deployment deployment, ProcessBuilder client) throws Exception {

    InetSocketAddress levee = deployment.levee.address();
    client
        .command()
        .addAll(
            List.of(
                levee.getAddress().getHostAddress(),
                Integer.toString(levee.getPort()),
                Deployment.newTableName(),
                deployment.select("*", 1),
                deployment.sevenYears(),
                deployment.select("*", 40)));

    List<String> lines = Programs.output(client).lines().filter(l -> l.startsWith("> ")).toList();

    assertThat(lines).hasSize(6);
    assertThat(lines.subList(0, 4))
        .containsExactly(
            "> fetched 1 weir 1000 1.5", "> keys 2", "> rows 1 weir 2000 2.5", rows(deployment, 1));
    assertThat(lines.get(4)).startsWith("> error 1022 levee: ");
    assertThat(lines.get(5)).isEqualTo(rows(deployment, 40));
  }

  private static String rows(Deployment deployment, int days) {
    List<List<Value>> rows = deployment.rows(days);
    return "> rows %s %s %s %s"
        .formatted(
            rows.size(),
            deployment.busiest.name(),
            ((Value.Int) rows.get(0).get(1)).value(),
            ((Value.Real) rows.get(0).get(2)).value());
  }
}
