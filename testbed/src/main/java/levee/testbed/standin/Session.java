package levee.testbed.standin;

import static levee.testbed.client.FrameSocket.HEAP;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import levee.protocol.pb.Riak;
import levee.protocol.sql.SqlException;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.NodeVersion;
import levee.protocol.wire.Request;
import levee.protocol.wire.RequestReader;
import levee.protocol.wire.RiakError;
import levee.testbed.client.FrameSocket;
import levee.testbed.standin.store.Rejection;

/** One connection: it reads a request, answers it, and reads the next. */
final class Session {
  private static final int GET_CLIENT_ID = 3;
  private static final int SET_CLIENT_ID = 5;

  private final RequestReader reader = new RequestReader();
  private final FrameSocket socket;
  private final Machine machine;
  private final Statements statements;
  private final RowRequests rows;
  private final InetSocketAddress address;

  /** The bodies of the request that sets it and of the reply that gives it are the same. */
  private byte[] clientId = {10, 4, 0, 0, 0, 0};

  Session(FrameSocket socket, Machine machine, Statements statements, InetSocketAddress address) {
    this.socket = socket;
    this.machine = machine;
    this.statements = statements;
    this.rows = new RowRequests(machine.settings().version(), machine.database());
    this.address = address;
  }

  /** Like Riak, answers a request that crashes its handler with error 0, and hangs up. */
  void serve() throws IOException, InterruptedException {
    try {
      while (true) {
        ByteBuf frame = socket.read();
        machine.counters().receivedBytes().add(frame.readableBytes());
        for (ByteBuf reply : answerOrReject(frame)) {
          send(reply);
        }
      }
    } catch (InvalidProtocolBufferException | SqlException | RuntimeException crash) {
      send(
          error(
              new RiakError(RiakError.GENERAL, "Error processing incoming message: " + crash),
              Encoding.PROTOBUF));
    }
  }

  private void send(ByteBuf frame) throws IOException {
    machine.counters().sentBytes().add(frame.readableBytes());
    socket.write(frame);
  }

  private List<ByteBuf> answerOrReject(ByteBuf frame)
      throws InvalidProtocolBufferException, SqlException, InterruptedException {
    Request request = reader.read(frame);
    try {
      return switch (request.code()) {
        case MessageCode.TS_LIST_KEYS ->
            rows.listKeys(Riak.TsListKeysReq.parseFrom(Frames.body(frame)));
        case MessageCode.LIST_KEYS ->
            machine.keyValues().listKeys(Riak.ListKeysReq.parseFrom(Frames.body(frame)));
        default -> List.of(answer(request, frame));
      };
    } catch (Rejection rejection) {
      return List.of(error(rejection.error(), request.encoding()));
    } catch (SqlException e) {
      if (e.harmful()) {
        throw e;
      }
      String message = String.valueOf(e.getMessage());
      return List.of(error(new RiakError(e.riakCode(), message), request.encoding()));
    }
  }

  private ByteBuf answer(Request request, ByteBuf frame)
      throws InvalidProtocolBufferException, SqlException, InterruptedException {
    if (request instanceof Request.Query query) {
      return statements.answer(query);
    } else if (request instanceof Request.Put) {
      return rows.put(frame, request.encoding());
    } else if (request instanceof Request.Malformed) {
      throw new IllegalArgumentException("the request cannot be decoded");
    }
    ByteBuffer body = Frames.body(frame);
    return switch (request.code()) {
      case MessageCode.TS_GET, MessageCode.TTB -> rows.get(frame, request.encoding());
      case MessageCode.TS_DELETE -> rows.delete(Riak.TsDelReq.parseFrom(body));
      case MessageCode.TS_COVERAGE -> rows.coverage(Riak.TsCoverageReq.parseFrom(body), address);
      case MessageCode.GET -> machine.keyValues().get(Riak.GetReq.parseFrom(body));
      case MessageCode.PUT -> machine.keyValues().put(Riak.PutReq.parseFrom(body));
      case MessageCode.DELETE -> machine.keyValues().delete(Riak.DelReq.parseFrom(body));
      case MessageCode.PING -> pong(body);
      case MessageCode.SERVER_INFO -> serverInfo();
      case GET_CLIENT_ID ->
          HEAP.buffer()
              .writeInt(1 + clientId.length)
              .writeByte(GET_CLIENT_ID + 1)
              .writeBytes(clientId);
      case SET_CLIENT_ID -> {
        clientId = ByteBufUtil.getBytes(frame, Frames.HEADER_BYTES, body.remaining());
        yield Frames.empty(HEAP, SET_CLIENT_ID + 1);
      }
      case MessageCode.START_TLS ->
          throw new Rejection(RiakError.GENERAL, "Security not enabled; STARTTLS not allowed.");
      default -> throw new Rejection(RiakError.GENERAL, "Unknown message code: " + request.code());
    };
  }

  private static ByteBuf pong(ByteBuffer body) {
    if (body.hasRemaining()) {
      throw new IllegalArgumentException("a ping has no body");
    }
    return Frames.empty(HEAP, MessageCode.PONG);
  }

  private ByteBuf serverInfo() {
    return Frames.protobuf(
        HEAP,
        MessageCode.SERVER_INFO_REPLY,
        Riak.ServerInfoResp.newBuilder()
            .setNode(ByteString.copyFromUtf8(Plans.NODE))
            .setServerVersion(
                ByteString.copyFromUtf8(NodeVersion.serverVersionOf(machine.settings().version())))
            .build());
  }

  /** Code 0 comes from below Riak's time-series layer, which alone knows TTB. */
  private static ByteBuf error(RiakError error, Encoding encoding) {
    return error.toFrame(HEAP, error.code() == RiakError.GENERAL ? Encoding.PROTOBUF : encoding);
  }
}
