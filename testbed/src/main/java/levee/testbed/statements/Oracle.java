package levee.testbed.statements;

import static levee.testbed.client.FrameSocket.HEAP;

import com.google.protobuf.ByteString;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import levee.protocol.schema.RiakVersion;
import levee.protocol.schema.Value;
import levee.protocol.sql.ZoneProbe;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.NodeVersion;
import levee.protocol.wire.QueryFrames;
import levee.protocol.wire.RiakError;
import levee.testbed.client.Reply;
import levee.testbed.client.RiakConnection;

/** The node whose word counts. Its connection is replaced whenever a statement spoils it. */
final class Oracle implements AutoCloseable {
  /** Longer than a stock node waits for a query, so silence means that its parser spins. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int RESTART_SECONDS = 90;

  private final InetSocketAddress address;
  private final RiakVersion version;
  private RiakConnection connection;
  private int repeats;
  private int deaths;

  Oracle(InetSocketAddress address) throws IOException {
    this.address = address;
    connection = new RiakConnection(address, PATIENCE);
    version = NodeVersion.read(connection.exchange(NodeVersion.request(HEAP)).frame()).nearest();
  }

  static boolean crashed(RiakError error) {
    return error.code() == RiakError.GENERAL && error.message().startsWith("Error processing");
  }

  /** As which version Levee would take the node. */
  RiakVersion version() {
    return version;
  }

  /** Creates the tables, unless an earlier run did, and writes their rows. */
  void plant() throws IOException {
    for (PlantedTable table : PlantedTable.ALL) {
      Reply created = connection.query(Encoding.PROTOBUF, table.ddl());
      RiakError error = created.error();
      if (error == null || error.code() != RiakError.CREATE_FAILED) {
        created.requireSuccess();
      }
      connection.put(table.schema().name(), table.rows()).requireSuccess();
    }
  }

  /** The cluster's default zone, on which every table must agree. */
  ZoneOffset zone() throws IOException {
    ZoneOffset agreed = null;
    for (PlantedTable table : PlantedTable.ALL) {
      ZoneOffset zone = ZoneProbe.zone(rows(ZoneProbe.statement(table.schema()).orElseThrow()));
      if (agreed != null && !zone.equals(agreed)) {
        throw new IOException(
            "the default zone is " + agreed + " by one table, " + zone + " by another");
      }
      agreed = zone;
    }
    return Objects.requireNonNull(agreed);
  }

  /** A busy node now and then fails to answer a good query. A bad one fails twice. */
  Reply ask(Encoding encoding, ByteString sql) throws IOException {
    Reply reply = askOnce(encoding, sql);
    RiakError error = reply.error();
    if (error == null || error.code() != RiakError.TIMEOUT) {
      return reply;
    }
    repeats++;
    return askOnce(encoding, sql);
  }

  /** How many queries were sent again after error 1013. */
  int repeats() {
    return repeats;
  }

  private Reply askOnce(Encoding encoding, ByteString sql) throws IOException {
    Reply reply = exchange(encoding, sql);
    RiakError error = reply.error();
    if (error != null && (crashed(error) || error.code() == RiakError.TIMEOUT)) {
      connection.close();
      connection = new RiakConnection(address, PATIENCE);
    }
    return reply;
  }

  /**
   * Any scan with a filter may by chance end a Riak TS 3.0 process. If it is restarted in time the
   * check goes on, and stops at a statement that ends it a second time.
   */
  private Reply exchange(Encoding encoding, ByteString sql) throws IOException {
    try {
      return connection.exchange(QueryFrames.query(HEAP, encoding, sql));
    } catch (IOException died) {
      if (version == RiakVersion.TS_1_5
          || !(died instanceof SocketException || died.getCause() instanceof EOFException)) {
        throw died;
      }
      deaths++;
      awaitRestart(died);
      return connection.exchange(QueryFrames.query(HEAP, encoding, sql));
    }
  }

  private void awaitRestart(IOException died) throws IOException {
    for (int second = 0; second < RESTART_SECONDS; second++) {
      connection.close();
      LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
      try {
        connection = new RiakConnection(address, PATIENCE);
        plant();
        return;
      } catch (IOException stillDown) {
        died.addSuppressed(stillDown);
      }
    }
    throw died;
  }

  /** How many times the node went away and came back. */
  int deaths() {
    return deaths;
  }

  List<List<Value>> rows(ByteString sql) throws IOException {
    return ask(Encoding.TTB, sql).result().rows();
  }

  @Override
  public void close() throws IOException {
    connection.close();
  }
}
