package levee.proxy.door.pb;

import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.Request;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;

/**
 * StartTLS where Levee will not terminate it. A node without security declines in its own words.
 * One that agrees is hung up on, because Levee could read nothing inside the tunnel.
 */
final class UnguardedTlsExchange extends PlainExchange {
  UnguardedTlsExchange(Client client, Inbound.Frame frame, Request request, DoorMetrics metrics) {
    super(client, frame, request, metrics);
  }

  @Override
  void onReply(ReplySummary summary) {
    if (summary.error() != null) {
      deliver();
      return;
    }
    client.link().hangUp();
    refuse(
        Refusal.of(
            RefusalReason.NO_TLS,
            "STARTTLS is not allowed: this Levee has no certificate (security.cert_file)"));
  }
}
