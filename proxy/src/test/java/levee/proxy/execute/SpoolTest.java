package levee.proxy.execute;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import levee.protocol.result.ReplyFormat;
import levee.protocol.schema.RiakVersion;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.app.ServerSettings;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.config.Config;
import levee.proxy.dispatch.Caller;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who keeps a spool of 10 MB when it is short. */
class SpoolTest {
  private static final int MB = 1_000_000;

  private final AtomicLong nanos = new AtomicLong();
  private final EventLoop loop = new DefaultEventLoop();
  private Spool spool;

  /** A client with a whole reply, of which it takes only as many blocks as it is told to. */
  private final class Reader implements ResultSink {
    final CompletableFuture<?> sent;
    private final AtomicInteger blocks = new AtomicInteger();
    private volatile CompletableFuture<Boolean> blocked = new CompletableFuture<>();
    private Runnable listener = () -> {};

    Reader(int address, int megabytes) throws Exception {
      SpoolFile file = growing(address, megabytes);
      file.seal();
      var connections = new NodeConnections(null, loop);
      var caller = new Caller(file.owner(), null, connections, 0, new CompletableFuture<>());
      ByteBuf none = Unpooled.EMPTY_BUFFER;
      try (var reply = new SpooledReply(spool, new ReplySummary(null, 0, 0), none, file, none)) {
        sent =
            reply.sendTo(
                new Recipient(
                    this, new ReplyFormat.Frame(RiakVersion.TS_1_5, Encoding.TTB), caller));
      }
      blocked.get(20, SECONDS);
    }

    void take(int count) throws Exception {
      blocked = new CompletableFuture<>();
      blocks.set(count);
      loop.execute(() -> listener.run());
      CompletableFuture.anyOf(blocked, sent).get(20, SECONDS);
    }

    void assertCut() {
      await().until(sent::isCompletedExceptionally);
    }

    void assertServed() throws Exception {
      take(Integer.MAX_VALUE);
      assertThat(sent).isCompleted();
    }

    @Override
    public void write(ByteBuf bytes) {
      bytes.release();
    }

    @Override
    public void flush() {
      if (blocks.get() < 0) {
        blocked.complete(true);
      }
    }

    @Override
    public boolean isWritable() {
      return blocks.decrementAndGet() >= 0;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void onChange(Runnable listener) {
      this.listener = listener;
    }
  }

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    var settings = new SpoolSettings(Optional.empty(), 10 * MB, 10 * MB, Duration.ofHours(1));
    spool = Spool.open(folder, settings, nanos::get);
  }

  @AfterEach
  void close() {
    var unused = loop.shutdownGracefully(0, 0, SECONDS);
    spool.close();
  }

  private SpoolFile growing(int address, int megabytes) throws Exception {
    var file =
        new SpoolFile(spool, InetAddress.getByAddress(new byte[] {10, 0, 0, (byte) address}));
    assertThat(grow(file, megabytes).get(20, SECONDS)).isTrue();
    return file;
  }

  private Future<Boolean> grow(SpoolFile file, int megabytes) {
    var task =
        new FutureTask<>(() -> file.append(Unpooled.wrappedBuffer(new byte[megabytes * MB])));
    spool.threads().execute(task);
    return task;
  }

  private void pass(long ms) {
    nanos.addAndGet(ms * 1_000_000);
  }

  @Test
  void nobodyIsCutWhileThereIsRoom() throws Exception {
    Reader stalled = new Reader(1, 9);
    pass(60_000);
    growing(2, 1);

    stalled.assertServed();
    await().until(() -> spool.usedBytes() == MB);
  }

  @Test
  void theReaderThatHasStalledLongestLosesItsRoomAndNoOther() throws Exception {
    Reader first = new Reader(1, 3);
    pass(1000);
    Reader second = new Reader(1, 3);
    Reader third = new Reader(1, 3);
    pass(3000);
    growing(1, 3);

    first.assertCut();
    second.assertServed();
    third.assertServed();
  }

  @Test
  void aSlowReaderLosesOnlyIfItHoldsMoreThanItsShare() throws Exception {
    Reader modest = new Reader(1, 2);
    Reader greedy = new Reader(2, 8);
    pass(1500);
    greedy.take(1);
    growing(3, 1);

    greedy.assertCut();
    modest.assertServed();
  }

  @Test
  void aReplyWaitsForAReaderThatKeepsUp() throws Exception {
    Reader fast = new Reader(1, 9);
    Future<Boolean> grown = grow(growing(2, 1), 2);

    fast.assertServed();
    assertThat(grown.get(20, SECONDS)).isTrue();
  }

  @Test
  void anAddressGainsNothingByOpeningMoreConnections() throws Exception {
    SpoolFile largest = growing(1, 3);
    SpoolFile other = growing(1, 2);
    growing(1, 2);
    SpoolFile alone = growing(2, 3);

    assertThat(grow(alone, 2).get(20, SECONDS)).isTrue();
    assertThat(largest.seal()).isFalse();
    assertThat(grow(other, 3).get(20, SECONDS)).isFalse();
    assertThat(alone.seal()).isTrue();
  }

  @Test
  void theConnectionsOfOneAddressShareToo() throws Exception {
    SpoolFile large = growing(1, 9);
    SpoolFile small = growing(1, 1);

    assertThat(grow(small, 1).get(20, SECONDS)).isTrue();
    assertThat(large.seal()).isFalse();
    assertThat(spool.usedBytes()).isEqualTo(2 * MB);
  }

  @Test
  void itIsUnderTheStateDirectoryUnlessItHasItsOwn() {
    assertThat(dirWith(Map.of("state_dir", "/state"))).isEqualTo(Path.of("/state/spool"));
    assertThat(dirWith(Map.of("state_dir", "/state", "spool.dir", "/own"))).hasToString("/own");
    assertThat(dirWith(Map.of())).isEqualTo(Path.of(System.getProperty("java.io.tmpdir")));
  }

  private static Path dirWith(Map<String, String> settings) {
    return ServerSettings.from(Config.of(settings)).spoolDir();
  }
}
