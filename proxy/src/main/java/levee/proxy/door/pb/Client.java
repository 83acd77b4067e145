package levee.proxy.door.pb;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.proxy.cluster.LateFlush;
import levee.proxy.cluster.NodeConnections;
import levee.proxy.plan.Refusal;
import levee.proxy.query.Origin;
import levee.proxy.query.VerdictLog;

/** One client as an exchange sees it: who it is, the way to it, and its way to the cluster. */
final class Client {
  private final Channel channel;
  private final LateFlush flush;
  private final NodeConnections link;
  private final VerdictLog log;
  private final Runnable onAnswered;
  private InetAddress address;
  private InetSocketAddress reached;
  private AuthState standing;
  private boolean left;

  Client(
      Channel channel,
      NodeConnections link,
      AuthState standing,
      VerdictLog log,
      Runnable onAnswered) {
    this.channel = channel;
    this.flush = new LateFlush(channel);
    this.link = link;
    this.log = log;
    this.onAnswered = onAnswered;
    this.address = ((InetSocketAddress) channel.remoteAddress()).getAddress();
    this.reached = (InetSocketAddress) channel.localAddress();
    this.standing = standing;
  }

  Channel channel() {
    return channel;
  }

  NodeConnections link() {
    return link;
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

  AuthState standing() {
    return standing;
  }

  void advanceTo(AuthState next) {
    standing = next;
  }

  /** Whether it has closed its side. It may still be reading, but most likely it is gone. */
  boolean hasLeft() {
    return left;
  }

  void onLeft() {
    left = true;
  }

  /** Takes over the bytes. They are discarded if the connection is closed. */
  void write(ByteBuf bytes) {
    if (channel.isActive()) {
      var unused = channel.write(bytes, channel.voidPromise());
    } else {
      bytes.release();
    }
  }

  void write(RiakError error, Encoding encoding) {
    write(error.toFrame(channel.alloc(), encoding));
  }

  /** Counts and logs the refusal, and writes its error. */
  void refuse(Refusal refusal, Encoding encoding) {
    write(refusal.toError(log.refused(refusal, new Origin(address, null))), encoding);
  }

  void noteWouldRefuse(Refusal refusal) {
    log.wouldRefuse(refusal, new Origin(address, null));
  }

  /** The present request is dealt with, and the next may start. */
  void onAnswered() {
    flush.request();
    onAnswered.run();
  }

  /** For a request that will get no whole reply: a later reply would be mistaken for it. */
  void close() {
    var unused = channel.flush().close();
  }
}
