package levee.testbed.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import levee.testbed.process.LeveeProcess;
import levee.testbed.process.Programs;
import org.junit.jupiter.api.Test;

class DemoIT {
  @Test
  void theSameQueriesCrashTheNodeOnlyWithoutLevee() throws Exception {
    assertThat(Programs.output(LeveeProcess.command("demo")))
        .contains("SIMULATED")
        .containsPattern("(?m)^crashes +[3-9] +0$")
        .containsPattern("(?m)^answers +[5-9] +[3-9]$")
        .containsPattern("(?m)^refusals +0 +[3-9]$")
        .containsPattern("(?m)^other failures +0 +0$");
  }
}
