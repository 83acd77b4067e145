package levee.testbed.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.time.Duration;

/** Programs outside this JVM. */
public final class Programs {
  private Programs() {}

  /** Skips the test if the program is missing, except in CI, where that fails it. */
  public static void require(String program) {
    if (Child.onPath(program).isEmpty()) {
      assertThat(System.getenv("CI"))
          .as(program + " must be on the PATH in CI")
          .isNotEqualTo("true");
      String message = "Skipping a test that needs " + program + ", which is not on the PATH.";
      System.err.println(message);
      abort(message);
    }
  }

  /** Runs a program that must succeed, and returns what it printed. */
  public static String output(ProcessBuilder program) throws IOException, InterruptedException {
    Child.Exit exit = Child.run(program, Duration.ofMinutes(5));
    assertThat(exit.status()).as("%s printed:%n%s", program.command(), exit.output()).isZero();
    return exit.output();
  }
}
