package levee.testbed.evaluation;

import java.io.IOException;
import java.nio.file.Path;
import levee.testbed.process.TestNode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that measures peaks: a picocli mixin. */
final class BenchOptions {
  @Option(
      names = "--collect",
      paramLabel = "COMMAND",
      description =
          "Makes the real node at $$1 collect its garbage and release the memory."
              + " Without it, peaks read low by what the node's workers have kept.")
  @Nullable String collectCommand;

  @Option(names = "--resume", description = "Reuse the peaks already measured in --out.")
  boolean resume;

  Bench open(TestNode node, boolean stockLimits, Path journal) throws IOException {
    if (node.simulated() && collectCommand != null) {
      throw new IllegalArgumentException("--collect needs a real --node");
    }
    return new Bench(node, stockLimits, collectCommand, new Journal(journal, resume));
  }
}
