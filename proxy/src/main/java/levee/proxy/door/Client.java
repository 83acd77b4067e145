package levee.proxy.door;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.socket.SocketChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import levee.proxy.cluster.LateFlush;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.execute.ResultSink;
import levee.proxy.plan.Refusal;
import levee.proxy.query.Origin;
import levee.proxy.query.VerdictLog;
import org.jspecify.annotations.Nullable;

/** One client: who it is, the way to it, and its connections to the nodes. */
public class Client implements ResultSink {
  /** Closing with bytes unread resets the connection, which can destroy the last reply. */
  private static final long LINGER_MS = 2000;

  private final SocketChannel channel;
  private final LateFlush lateFlush;
  private NodeConnections connections;
  private final VerdictLog log;
  private InetAddress address;
  private InetSocketAddress reached;

  private boolean left;
  private @Nullable CompletableFuture<Boolean> leaving;
  private Runnable listener = () -> {};

  public Client(SocketChannel channel, NodeConnections connections, VerdictLog log) {
    this.channel = channel;
    this.lateFlush = new LateFlush(channel);
    this.connections = connections;
    this.log = log;
    this.address = channel.remoteAddress().getAddress();
    this.reached = channel.localAddress();
  }

  public SocketChannel channel() {
    return channel;
  }

  public NodeConnections connections() {
    return connections;
  }

  /** Closes its connections, and with them its login, and goes on with these. */
  public void replaceConnections(NodeConnections fresh) {
    connections.close();
    connections = fresh;
  }

  public InetAddress address() {
    return address;
  }

  /** The address that it dialled. */
  public InetSocketAddress reached() {
    return reached;
  }

  /** A balancer has said whose connection this is. */
  void onProxied(InetAddress source, InetSocketAddress destination) {
    address = source;
    reached = destination;
  }

  /** Whether it has closed its side. It may still be reading, but most likely it is gone. */
  public boolean hasLeft() {
    return left;
  }

  /** Completes when it leaves. Each request has its own, so that what waits on it is let go. */
  public CompletableFuture<?> leaving() {
    leaving = left ? completedFuture(true) : new CompletableFuture<>();
    return leaving;
  }

  public void onLeft() {
    left = true;
    if (leaving != null) {
      leaving.complete(true);
    }
    onChanged();
  }

  /** The connection has become writable, or has closed. */
  public void onChanged() {
    listener.run();
  }

  public void onRequestEnded() {
    listener = () -> {};
    leaving = null;
    lateFlush.request();
  }

  @Override
  public void write(ByteBuf bytes) {
    if (channel.isActive()) {
      var unused = channel.write(bytes, channel.voidPromise());
    } else {
      bytes.release();
    }
  }

  @Override
  public void flush() {
    channel.flush();
  }

  @Override
  public boolean isWritable() {
    return channel.isWritable();
  }

  @Override
  public boolean isOpen() {
    return channel.isActive();
  }

  @Override
  public void onChange(Runnable listener) {
    this.listener = listener;
  }

  /** For a request that is no statement: counts and logs the refusal, and returns its id. */
  public String noteRefused(Refusal refusal) {
    return log.refused(refusal, new Origin(address, null));
  }

  public void noteWouldRefuse(Refusal refusal) {
    log.wouldRefuse(refusal, new Origin(address, null));
  }

  /** For a request that will get no whole reply: a later reply would be mistaken for it. */
  public void close() {
    var unused = channel.flush().close();
  }

  /**
   * Ends the connection once all is written, and gives the client time to read it unless hurried.
   */
  public void hangUp(BooleanSupplier hurried) {
    channel
        .writeAndFlush(Unpooled.EMPTY_BUFFER)
        .addListener(
            written -> {
              if (left || hurried.getAsBoolean()) {
                close();
              } else {
                var unused = channel.shutdownOutput();
                var timer =
                    channel.eventLoop().schedule(this::close, LINGER_MS, TimeUnit.MILLISECONDS);
                channel.closeFuture().addListener(closed -> timer.cancel(false));
              }
            });
  }
}
