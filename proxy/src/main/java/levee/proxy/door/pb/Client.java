package levee.proxy.door.pb;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.LateFlush;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.execute.ResultSink;
import levee.proxy.plan.Refusal;
import levee.proxy.query.Origin;
import levee.proxy.query.VerdictLog;
import org.jspecify.annotations.Nullable;

/** One client: who it is, the way to it, and its connections to the nodes. */
final class Client implements ResultSink {
  private final Channel channel;
  private final LateFlush lateFlush;
  private final NodeConnections connections;
  private final VerdictLog log;
  private InetAddress address;
  private InetSocketAddress reached;
  private AuthState auth;
  private boolean left;
  private @Nullable CompletableFuture<Boolean> leaving;
  private Runnable listener = () -> {};

  Client(Channel channel, NodeConnections connections, AuthState auth, VerdictLog log) {
    this.channel = channel;
    this.lateFlush = new LateFlush(channel);
    this.connections = connections;
    this.log = log;
    this.address = ((InetSocketAddress) channel.remoteAddress()).getAddress();
    this.reached = (InetSocketAddress) channel.localAddress();
    this.auth = auth;
  }

  Channel channel() {
    return channel;
  }

  NodeConnections connections() {
    return connections;
  }

  InetAddress address() {
    return address;
  }

  /** The address that it dialled. */
  InetSocketAddress reached() {
    return reached;
  }

  /** A balancer has said whose connection this is. */
  void onProxied(InetAddress source, InetSocketAddress destination) {
    address = source;
    reached = destination;
  }

  AuthState auth() {
    return auth;
  }

  void advanceTo(AuthState next) {
    auth = next;
  }

  /** Whether it has closed its side. It may still be reading, but most likely it is gone. */
  boolean hasLeft() {
    return left;
  }

  /** Completes when it leaves. Each request has its own, so that what waits on it is let go. */
  CompletableFuture<?> leaving() {
    leaving = left ? completedFuture(true) : new CompletableFuture<>();
    return leaving;
  }

  void onLeft() {
    left = true;
    if (leaving != null) {
      leaving.complete(true);
    }
    onChanged();
  }

  /** The connection has become writable, or has closed. */
  void onChanged() {
    listener.run();
  }

  void onRequestEnded() {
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

  void write(RiakError error, Encoding encoding) {
    write(error.toFrame(channel.alloc(), encoding));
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

  /** For a request that is no statement: counts and logs the refusal, and writes its error. */
  void refuse(Refusal refusal, Encoding encoding) {
    write(refusal.toError(log.refused(refusal, new Origin(address, null))), encoding);
  }

  void noteWouldRefuse(Refusal refusal) {
    log.wouldRefuse(refusal, new Origin(address, null));
  }

  /** For a request that will get no whole reply: a later reply would be mistaken for it. */
  void close() {
    var unused = channel.flush().close();
  }
}
