package levee.testbed.packets;

import static levee.testbed.packets.Packets.error;
import static levee.testbed.packets.Packets.frame;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLSocket;
import levee.protocol.pb.Connection;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.Logins;
import levee.protocol.wire.MessageCode;

/** Puts Riak's security on a rig's nodes. A user's password is its name and "-secret". */
final class SecuredNode {
  /** Users from whom any password is accepted. */
  final Set<String> trusted = ConcurrentHashMap.newKeySet();

  /** The signature algorithms that hellos have offered. */
  final Set<String> offered = ConcurrentHashMap.newKeySet();

  private final Rig rig;
  private final Map<Tap.Connection, String> users = new ConcurrentHashMap<>();

  SecuredNode(Rig rig, Identity identity) {
    this.rig = rig;
    rig.on(
        visit -> userOf(visit) == null,
        visit -> fail(visit, "Security is enabled, please STARTTLS first"));
    rig.on(
        visit -> visit.code() == MessageCode.START_TLS,
        visit -> {
          visit.levee().send(frame(MessageCode.START_TLS));
          SSLSocket socket = identity.handshake(visit.levee().socket(), false);
          var session = (ExtendedSSLSession) socket.getSession();
          offered.addAll(List.of(session.getPeerSupportedSignatureAlgorithms()));
          visit.connection().switchTo(socket);
        });
    rig.on(visit -> visit.code() == Logins.CODE, this::login);
  }

  private void login(Tap.Visit visit) throws IOException {
    var login = Connection.AuthReq.parseFrom(Frames.body(visit.request()));
    String user = login.getUser().toStringUtf8();
    if (trusted.contains(user) || login.getPassword().toStringUtf8().equals(user + "-secret")) {
      admit(visit, user);
    } else {
      fail(visit, "Authentication failed");
    }
  }

  void admit(Tap.Visit visit, String user) throws IOException {
    users.put(visit.connection(), user);
    visit.levee().send(frame(Logins.CODE + 1));
  }

  String userOf(Tap.Visit visit) {
    return users.get(visit.connection());
  }

  /** Denies the user every statement that holds the word. */
  void withhold(String user, String word, String grant) {
    rig.on(
        visit -> user.equals(userOf(visit)) && visit.mentions(word),
        visit ->
            fail(
                visit,
                "Permission denied: User '%s' does not have '%s' on flow".formatted(user, grant)));
  }

  private static void fail(Tap.Visit visit, String message) throws IOException {
    visit.levee().send(error(0, message, Encoding.PROTOBUF));
  }
}
