package levee.testbed.slicing;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.ByteString;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import levee.model.cost.CostModel;
import levee.model.ledger.Admission;
import levee.model.ledger.AdmissionLimits;
import levee.model.ledger.Headroom;
import levee.model.ledger.Priority;
import levee.protocol.schema.TableSchema;
import levee.protocol.sql.Scan;
import levee.protocol.sql.ScanReader;
import levee.protocol.sql.SqlException;
import levee.protocol.sql.SqlParser;
import levee.protocol.sql.Statement;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Request;
import levee.proxy.app.ServerSettings;
import levee.proxy.cluster.Connector;
import levee.proxy.cluster.GatedQueries;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.cluster.Sender;
import levee.proxy.cluster.Topology;
import levee.proxy.cluster.Transport;
import levee.proxy.cluster.UpstreamSettings;
import levee.proxy.config.Config;
import levee.proxy.config.HostPort;
import levee.proxy.execute.Slicer;
import levee.proxy.execute.Spool;
import levee.proxy.execute.SpooledReply;
import levee.proxy.execute.Transcoding;
import levee.proxy.metrics.Metrics;
import levee.proxy.size.Predictor;
import levee.testbed.client.FrameSocket;
import levee.testbed.client.Reply;

/** The slicer and the transcoder before one node, so that a test can slice a query of any size. */
final class Rig implements AutoCloseable {
  private static final CostModel MODEL = CostModel.prior();

  final Admission admission;
  final Spool spool;
  final Slicer slicer;

  private final AtomicLong skippedNanos = new AtomicLong();
  private final Transport transport = Transport.start(1);
  private final ScheduledExecutorService background = Executors.newSingleThreadScheduledExecutor();
  private final Metrics metrics = new Metrics();
  private final NodeConnections link;

  /** Counts go to {@code node}, and slices to {@code slicesTo}. */
  Rig(InetSocketAddress node, InetSocketAddress slicesTo, Map<String, String> settings)
      throws IOException {
    ServerSettings root = ServerSettings.from(Config.of(settings));
    admission = new Admission(1, AdmissionLimits.defaults(), this::nanos);
    admission.onHeadroom(0, new Headroom.Fixed(8_000_000_000L));
    Future<?> unused = background.scheduleAtFixedRate(admission::tick, 0, 20, MILLISECONDS);
    Sender sender = new Sender(connector(node, root), transport.loops().next());
    Predictor predictor =
        new Predictor(
            root.rows(),
            () -> MODEL,
            admission,
            new GatedQueries(admission, sender)::run,
            background,
            this::nanos,
            InstantSource.system());
    spool = Spool.open(root.spool());
    slicer = new Slicer(root.slicing(), spool, admission, predictor, this::nanos, metrics);
    link = new NodeConnections(connector(slicesTo, root), transport.loops().next());
  }

  private Connector connector(InetSocketAddress node, ServerSettings root) {
    Topology topology = new Topology(1, Duration.ZERO, this::nanos, new Random(1));
    UpstreamSettings settings = root.upstream();
    Connector connector =
        new Connector(transport, List.of(HostPort.of(node)), topology, settings, null);
    connector.resolve(0);
    topology.onPing(0, true);
    return connector;
  }

  private long nanos() {
    return System.nanoTime() + skippedNanos.get();
  }

  void skip(Duration time) {
    skippedNanos.addAndGet(time.toNanos());
  }

  static Scan scan(String createTable, String sql) throws SqlException {
    TableSchema schema =
        ((Statement.CreateTable) SqlParser.parse(ByteString.copyFromUtf8(createTable))).schema();
    Statement.Select select = (Statement.Select) SqlParser.parse(ByteString.copyFromUtf8(sql));
    return ScanReader.read(select, schema, ZoneOffset.UTC, null);
  }

  CompletableFuture<SpooledReply> start(Scan scan, Encoding encoding) throws Exception {
    return onLoop(
        () -> slicer.run(link, scan, encoding, new Slicer.Client(this, Priority.NORMAL, 0.9)));
  }

  Reply sliced(Scan scan, Encoding encoding) throws Exception {
    return receive(start(scan, encoding).get(60, SECONDS));
  }

  Transcoding.Outcome transcode(String sql) throws Exception {
    Request.Query query = new Request.Query(Encoding.PROTOBUF, ByteString.copyFromUtf8(sql), null);
    return onLoop(() -> new Transcoding(spool).run(link, 0, query)).get(60, SECONDS);
  }

  Reply receive(SpooledReply reply) throws Exception {
    try (Socket client = clientOf(reply)) {
      return new Reply(new FrameSocket(client).read());
    }
  }

  /** A client to which the reply is being sent. */
  Socket clientOf(SpooledReply reply) throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Channel channel =
          new Bootstrap()
              .group(transport.loops())
              .channel(transport.channel())
              .option(ChannelOption.SO_SNDBUF, 32 * 1024)
              .handler(new ChannelInboundHandlerAdapter())
              .connect(listener.getLocalSocketAddress())
              .sync()
              .channel();
      var unused = onLoop(() -> reply.sendTo(channel));
      Socket client = listener.accept();
      client.setSoTimeout(60_000);
      return client;
    }
  }

  long metric(String name) {
    return metrics
        .scrape()
        .lines()
        .filter(line -> line.startsWith(name + " "))
        .mapToLong(line -> (long) Double.parseDouble(line.substring(name.length())))
        .findFirst()
        .orElseThrow();
  }

  private <T> T onLoop(Callable<T> call) throws Exception {
    return link.loop().submit(call).get();
  }

  @Override
  public void close() {
    transport.close();
    background.shutdownNow();
    spool.close();
  }
}
