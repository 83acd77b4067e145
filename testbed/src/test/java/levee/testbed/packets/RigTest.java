package levee.testbed.packets;

import java.io.IOException;
import java.util.List;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Gives each test a rig of its own, and checks the class for leaks. */
@ExtendWith(Leaks.class)
abstract class RigTest {
  Rig rig;

  final Rig rig(int nodes) throws IOException {
    rig = new Rig(nodes);
    return rig;
  }

  final Rig rig(RiakVersion... nodes) throws IOException {
    rig = new Rig(List.of(nodes));
    return rig;
  }

  @AfterEach
  final void stopRig() {
    if (rig != null) {
      rig.close();
    }
  }
}
