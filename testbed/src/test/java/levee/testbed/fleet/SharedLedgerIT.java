package levee.testbed.fleet;

import static levee.testbed.fleet.Instance.MB;
import static levee.testbed.fleet.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import levee.model.ledger.Ending;
import levee.model.ledger.Grant;
import levee.model.ledger.Headroom;
import levee.model.ledger.Reservation;
import levee.proxy.fleet.Fleet;
import levee.testbed.packets.Identity;
import levee.testbed.process.Addresses;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** Several admissions in one JVM, a real Redis, and what can go wrong between them. */
class SharedLedgerIT {
  private static final List<String> NODE = List.of("riak");
  private static final Map<String, String> TWO = Map.of("instances", "2");

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private RedisProcess redis;

  @BeforeEach
  void start() throws Exception {
    redis = own(new RedisProcess());
  }

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable part : started) {
      part.close();
    }
  }

  private <T extends AutoCloseable> T own(T part) {
    started.push(part);
    return part;
  }

  private Instance instance(String url, Map<String, String> keys) throws IOException {
    return own(new Instance(url, NODE, keys));
  }

  private static void awaitShared(Instance... fleet) {
    for (Instance instance : fleet) {
      instance.awaitState("shared", fleet.length);
    }
  }

  @Test
  void racingInstancesNeverPassTheHeadroomOrTheWorkers() throws Exception {
    Instance[] fleet = new Instance[3];
    for (int i = 0; i < fleet.length; i++) {
      fleet[i] = instance(redis.url(), Map.of());
    }
    awaitShared(fleet);
    AtomicLong megabytes = new AtomicLong();
    AtomicLong workers = new AtomicLong();
    var mostMegabytes = new LongAccumulator(Math::max, 0);
    var mostWorkers = new LongAccumulator(Math::max, 0);
    List<Callable<Void>> clients = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      Instance instance = fleet[i % fleet.length];
      var random = new SplittableRandom(i);
      clients.add(
          () -> {
            for (int query = 0; query < 12; query++) {
              long size = random.nextBoolean() ? 50 : 350;
              Reservation reservation = instance.run(size);
              mostMegabytes.accumulate(megabytes.addAndGet(size));
              mostWorkers.accumulate(workers.incrementAndGet());
              LockSupport.parkNanos(5_000_000); // The node's work.
              megabytes.addAndGet(-size);
              workers.decrementAndGet();
              reservation.settle(Instance.price(1));
            }
            return null;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(clients.size());
    started.push(threads::shutdownNow);
    for (Future<Void> client : threads.invokeAll(clients)) {
      client.get();
    }
    assertThat(mostMegabytes.get()).isBetween(350L, 400L);
    assertThat(mostWorkers.get()).isEqualTo(2);
    for (Instance instance : fleet) {
      instance.awaitReserved(0);
    }
  }

  @Test
  void nodesAreMatchedByAddressAndFleetsByName() throws Exception {
    Instance one = own(new Instance(redis.url(), List.of("a", "b"), TWO));
    Instance other = own(new Instance(redis.url(), List.of("b", "A:8087"), TWO));
    Instance stranger =
        own(new Instance(redis.url(), List.of("a"), Map.of("name", "x", "instances", "1")));
    awaitShared(one, other);
    one.run(400);
    other.awaitReserved(4);
    assertThat(other.node(1).reservedBytes()).isEqualTo(400 * MB);
    stranger.run(500);
  }

  @Test
  void aNewInstanceIsChargedWhatEarlierOnesLeftUntilASampleHasSeenIt() throws Exception {
    long beforeNanos = System.nanoTime();
    try (var earlier = new Instance(redis.url(), NODE, Map.of("instances", "1"))) {
      earlier.run(400).release(Ending.REPLIED);
    }
    Instance later = instance(redis.url(), Map.of("instances", "1"));
    later.admission.onHeadroom(0, new Headroom.Known(600 * MB, beforeNanos));
    awaitShared(later);
    await().until(() -> later.node(0).lingeringBytes() > 0);
    later.admission.onHeadroom(0, new Headroom.Known(600 * MB, System.nanoTime()));
    assertThat(later.node(0).lingeringBytes()).isZero();
  }

  @Test
  void withRedisKilledEachKeepsToItsShareAndRegistersAgainWhenItIsBackEmpty() throws Exception {
    Instance one = instance(redis.url(), TWO);
    Instance other = instance(redis.url(), TWO);
    awaitShared(one, other);
    redis.kill();
    one.assertRefuses(400);
    one.awaitState("alone", 2);
    other.awaitState("alone", 2);
    Reservation held = one.run(250);
    other.assertRefuses(280);
    other.run(200).release(Ending.REPLIED);

    redis.startEmpty();
    awaitShared(one, other);
    other.awaitReserved(250);
    await().until(() -> one.node(0).lingeringBytes() > 0);
    other.assertRefuses(400);
    held.release(Ending.REPLIED);
    other.run(400);
  }

  @Test
  void anEmptyRedisDoesNotFreeWhatASilentInstanceHolds() throws Exception {
    var link = own(new LossyLink(redis.address()));
    Instance cutOff = instance(link.url(), TWO);
    Instance other = instance(redis.url(), TWO);
    awaitShared(cutOff, other);
    cutOff.run(450);
    other.awaitReserved(450);
    link.close();
    redis.startEmpty();
    other.awaitState("joining", 2);
    other.assertRefuses(150);
    other.run(10);
  }

  @Test
  void anInstanceThatNeverReachedRedisUsesTheConfiguredShare() throws Exception {
    redis.kill();
    Instance instance = instance(redis.url(), Map.of("instances", "4"));
    instance.assertRefuses(140);
    instance.run(130);
  }

  @Test
  void lostRepliesAndLateRequestsChargeEachQueryOnce() throws Exception {
    var link = own(new LossyLink(redis.address()));
    Instance unlucky = instance(link.url(), TWO);
    Instance other = instance(redis.url(), TWO);
    awaitShared(unlucky, other);
    link.loseEveryOtherReply();
    Reservation first = unlucky.run(400);
    other.awaitReserved(400);
    first.release(Ending.REPLIED);
    unlucky.run(100);
    other.awaitReserved(100);
    assertThat(link.lostReplies()).isGreaterThanOrEqualTo(2);
    long onceBytes = other.node(0).lingeringBytes();

    assertThat(link.replayBackwards()).isGreaterThanOrEqualTo(4);
    // Being granted takes an exchange, which shows the ledger as the replay has left it.
    other.run(50);
    assertThat(other.node(0).reservedBytes()).isEqualTo(150 * MB);
    assertThat(onceBytes)
        .as("what the first query has left, as its own instance charges it")
        .isBetween(1L, unlucky.node(0).lingeringBytes() + 22 * MB);
    assertThat(other.node(0).lingeringBytes()).isLessThanOrEqualTo(onceBytes);
  }

  @Test
  void aSilentRedisHoldsUpNoSmallQueryAndALargeOneOnlyUntilItIsGivenUp() throws Exception {
    var link = own(new LossyLink(redis.address()));
    Instance deaf = instance(link.url(), Map.of("instances", "2", "timeout", "500ms"));
    Instance other = instance(redis.url(), TWO);
    awaitShared(deaf, other);
    link.loseAllReplies(true);
    CompletableFuture<Grant> tooLargeAlone = deaf.ask(400, Duration.ZERO);
    assertThat(deaf.ask(10, Duration.ZERO).getNow(null)).isInstanceOf(Grant.Granted.class);
    assertThat(tooLargeAlone).succeedsWithin(Instance.PATIENCE).isInstanceOf(Grant.Denied.class);
    assertThat(deaf.ask(200, Duration.ZERO).getNow(null)).isInstanceOf(Grant.Granted.class);

    link.loseAllReplies(false);
    awaitShared(deaf, other);
    other.awaitReserved(200);
  }

  @Test
  void signsInWithAPasswordAndNeverShowsIt() throws Exception {
    var locked = own(new RedisProcess("--requirepass", "s3cret/#"));
    String address = Addresses.format(locked.address());
    awaitShared(instance("redis://:s3cret/#@" + address + "/3", Map.of("instances", "1")));
    assertThatIOException()
        .isThrownBy(() -> probe("redis://:s3cret@" + address))
        .withMessageContaining("WRONGPASS")
        .withMessageNotContaining("s3cret");

    var echoing = own(new RedisProcess("--rename-command", "AUTH", ""));
    assertThatIOException()
        .isThrownBy(() -> probe("redis://:s3cret@" + Addresses.format(echoing.address())))
        .withMessageContaining("unknown command")
        .withMessageNotContaining("s3cret");
  }

  @Test
  void trustsAPrivateAuthorityForTheRightHostAndShowsAClientCertificate(@TempDir Path folder)
      throws Exception {
    Identity identity = Identity.create(folder, "ip:127.0.0.1");
    String cert = identity.certFile().toString();
    String key = identity.keyFile().toString();
    int port = Addresses.free().getPort();
    own(
        new RedisProcess(
            "--tls-port", Integer.toString(port),
            "--tls-cert-file", cert,
            "--tls-key-file", key,
            "--tls-ca-cert-file", cert));
    var keys = Map.of("instances", "1", "ca_file", cert, "cert_file", cert, "key_file", key);

    awaitShared(instance("rediss://127.0.0.1:" + port, keys));
    assertThatIOException()
        .isThrownBy(() -> probe("rediss://127.0.0.1:" + port))
        .withMessageContaining("ledger.ca_file");
    var otherName = new HashMap<>(keys);
    otherName.putAll(Map.of("url", "rediss://localhost:" + port, "lease", "1m", "timeout", "10s"));
    assertThatIOException()
        .isThrownBy(() -> Fleet.probe(Instance.settings(otherName)))
        .withMessageContaining("localhost found");
  }

  @Test
  void anyNodeOfARedisClusterLeadsToTheOneLedger() throws Exception {
    RedisProcess owner = clusterNode();
    RedisProcess other = clusterNode();
    try (var first = new Jedis("127.0.0.1", owner.address().getPort());
        var second = new Jedis("127.0.0.1", other.address().getPort())) {
      first.clusterAddSlotsRange(0, 16_383);
      String bus = first.configGet("cluster-port").get("cluster-port");
      String port = Integer.toString(owner.address().getPort());
      second.sendCommand(Protocol.Command.CLUSTER, "MEET", "127.0.0.1", port, bus);
      Instance.await()
          .until(
              () -> Stream.of(first, second).allMatch(n -> n.clusterInfo().contains("state:ok")));
    }
    Instance direct = instance(owner.url(), TWO);
    Instance redirected = instance(other.url(), TWO);
    awaitShared(direct, redirected);

    var unused = redirected.run(400);

    direct.awaitReserved(400);
  }

  private RedisProcess clusterNode() throws Exception {
    String bus = Integer.toString(Addresses.free().getPort());
    return own(new RedisProcess("--cluster-enabled", "yes", "--cluster-port", bus));
  }

  @Test
  void aSentinelAndAReplicaAreRefusedByName(@TempDir Path folder) throws Exception {
    var sentinel = own(RedisProcess.sentinel(Files.createFile(folder.resolve("sentinel.conf"))));
    String primaryPort = Integer.toString(redis.address().getPort());
    var replica = own(new RedisProcess("--replicaof", "127.0.0.1", primaryPort));

    assertThatIOException()
        .isThrownBy(() -> probe(sentinel.url()))
        .withMessageContaining("Sentinel");
    assertThatIOException()
        .isThrownBy(() -> probe(sentinel.url() + "/2"))
        .withMessageContaining("Sentinel");
    assertThatIOException().isThrownBy(() -> probe(replica.url())).withMessageContaining("replica");
  }

  private static void probe(String url) throws IOException {
    Fleet.probe(Instance.settings(Map.of("url", url, "lease", "1m", "timeout", "10s")));
  }
}
