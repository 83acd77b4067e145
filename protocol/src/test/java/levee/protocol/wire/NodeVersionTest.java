package levee.protocol.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import levee.protocol.schema.RiakVersion;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeVersionTest {
  @ParameterizedTest
  @CsvSource({
    "2.2.0, TS_1_5, true",
    "3.0.0, TS_3_0, true",
    "1.5.1, TS_1_5, false",
    "3.0.1, TS_3_0, false",
    "riak_ts-3.2.0rc1, TS_3_0, false",
    "99999999999999999999, TS_3_0, false",
    "git, TS_1_5, false"
  })
  void takesTheNearestKnownVersion(String stated, RiakVersion nearest, boolean known) {
    assertThat(new NodeVersion(stated).nearest()).isEqualTo(nearest);
    assertThat(new NodeVersion(stated).isKnown()).isEqualTo(known);
  }

  @ParameterizedTest
  @CsvSource({"08 1205332e302e30, 3.0.0", "08 1203330a30, 3?0", "08 12ff, ''", "02, ''"})
  void readsOnlyPrintableTextOfSoundServerInfo(String reply, String stated) {
    byte[] bytes = ByteBufUtil.decodeHexDump(reply.replace(" ", ""));

    assertThat(NodeVersion.read(Unpooled.buffer().writeInt(bytes.length).writeBytes(bytes)))
        .isEqualTo(new NodeVersion(stated));
  }
}
