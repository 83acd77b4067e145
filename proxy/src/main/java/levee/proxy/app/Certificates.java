package levee.proxy.app;

import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import levee.proxy.cluster.NodeSecurity;
import levee.proxy.cluster.SecuritySettings;
import levee.proxy.config.ConfigException;
import levee.proxy.config.KeyPairCheck;
import levee.proxy.config.TlsFiles;
import levee.proxy.fleet.Fleet;
import org.jspecify.annotations.Nullable;

/**
 * The certificates in use towards clients, nodes and Redis. A reload reads the files again, and
 * connections that are open keep theirs. Those for Prometheus are a part of its settings.
 */
final class Certificates {
  private final ServerSettings atStart;
  private final Optional<Fleet> fleet;
  private final @Nullable NodeSecurity nodes;
  private volatile @Nullable SslContext clients;

  Certificates(ServerSettings atStart, Optional<Fleet> fleet) throws IOException {
    SecuritySettings security = atStart.security().orElse(null);
    this.atStart = atStart;
    this.fleet = fleet;
    this.nodes = security == null ? null : security.nodeSecurity();
    this.clients = security == null ? null : security.clientTls();
  }

  /** Null unless the cluster is secured. */
  @Nullable NodeSecurity nodes() {
    return nodes;
  }

  /** Only for a secured cluster. */
  SslContext clients() {
    return Objects.requireNonNull(clients);
  }

  /** Reads every file, and returns what puts them to use. Only the reading throws. */
  Runnable prepare(ServerSettings changed) {
    List<Runnable> steps = new ArrayList<>();
    try {
      if (LiveKeys.keepSecurity(atStart, changed)) {
        steps.add(prepareSecurity(changed.security().orElseThrow()));
      }
      if (LiveKeys.keepLedger(atStart, changed)) {
        TlsFiles files = changed.fleet().orElseThrow().tls();
        var tls = files.socketFactory();
        requirePair("ledger", files.certFile(), files.keyFile());
        steps.add(() -> fleet.orElseThrow().useTls(tls));
      }
      requirePair("prometheus", changed.prometheus().certFile(), changed.prometheus().keyFile());
    } catch (IOException e) {
      throw new ConfigException(String.valueOf(e.getMessage()));
    }
    return () -> steps.forEach(Runnable::run);
  }

  private Runnable prepareSecurity(SecuritySettings security) throws IOException {
    SslContext forClients = security.clientTls();
    SslContext forNodes = security.nodeTls();
    KeyPairCheck.require("security", security.certFile(), security.keyFile());
    return () -> {
      clients = forClients;
      Objects.requireNonNull(nodes).use(forNodes);
    };
  }

  private static void requirePair(String section, Optional<Path> certFile, Optional<Path> keyFile)
      throws IOException {
    if (certFile.isPresent() && keyFile.isPresent()) {
      KeyPairCheck.require(section, certFile.get(), keyFile.get());
    }
  }
}
