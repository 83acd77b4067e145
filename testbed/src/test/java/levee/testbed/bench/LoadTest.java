package levee.testbed.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Duration;
import java.util.List;
import levee.protocol.wire.Encoding;
import org.junit.jupiter.api.Test;

/** A benchmark whose load took any reply for a good one would reward a proxy for refusing. */
class LoadTest {
  private static final Duration BRIEF = Duration.ofMillis(50);

  @Test
  void theMixedScriptIsAnsweredFromMemory() throws Exception {
    try (var rig = new Rig(null, null, 11_000, false);
        var load = new Load(null)) {
      List<Call> script = rig.scripts().mixed();
      assertThat(load.run(rig.address(), script, 4, BRIEF).latencies().getTotalCount())
          .isGreaterThanOrEqualTo(4);
    }
  }

  @Test
  void oneWrongByteFailsTheRun() throws Exception {
    try (var rig = new Rig(null, null, 0, false);
        var load = new Load(null)) {
      Call right = rig.scripts().small(Encoding.TTB, 1).get(0);
      ByteBuf other = Unpooled.copiedBuffer(right.reply());
      int last = other.writerIndex() - 1;
      var wrong = new Call(right.request(), other.setByte(last, other.getByte(last) + 1));
      assertThatThrownBy(() -> load.run(rig.address(), List.of(wrong), 1, BRIEF))
          .hasMessageContaining("a wrong reply");
    }
  }
}
