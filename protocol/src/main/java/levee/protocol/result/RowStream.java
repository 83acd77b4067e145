package levee.protocol.result;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import levee.protocol.pb.Riak;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.RiakError;
import levee.protocol.wire.TtbRecords;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the reply to a TTB query into rows as it arrives, in chunks cut anywhere. It holds one
 * unfinished row at most, whatever the reply's size.
 */
public final class RowStream {
  /** Beyond the 50 MB at which Riak refuses to store an object. */
  private static final int MAX_ROW_BYTES = 64 << 20;

  private final RowSink sink;

  /** On the heap, so that a stream dropped halfway has nothing to release. */
  private final ByteBuf held = Unpooled.buffer();

  private @Nullable Heading heading;
  private int rowsLeft;
  private Riak.@Nullable ErrorResp error;

  public RowStream(RowSink sink) {
    this.sink = sink;
  }

  /**
   * Takes the frame's next bytes, without moving them, and hands on each row that they complete.
   *
   * @throws MalformedFrameException if they are neither a result nor an error
   */
  public void accept(ByteBuf chunk) {
    if (complete()) {
      return;
    }
    held.writeBytes(chunk, chunk.readerIndex(), chunk.readableBytes());
    try {
      if (heading == null) {
        readHead();
      }
      if (heading != null) {
        readRows(heading);
      }
    } catch (TermException e) {
      if (!e.truncated()) {
        throw new MalformedFrameException(e);
      }
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedFrameException(e);
    }
    if (held.discardReadBytes().readableBytes() > MAX_ROW_BYTES) {
      throw new MalformedFrameException("a row is longer than " + MAX_ROW_BYTES + " bytes");
    }
  }

  /** Whether every row, or an error, has been read. */
  public boolean complete() {
    return error != null || (heading != null && rowsLeft == 0);
  }

  /** The error that came in place of rows, with its text as Riak's bytes. */
  public Riak.@Nullable ErrorResp error() {
    return error;
  }

  private void readHead() throws InvalidProtocolBufferException {
    if (held.readableBytes() < Frames.HEADER_BYTES) {
      return;
    }
    int code = Frames.code(held);
    if (code == MessageCode.TTB) {
      readHead(Frames.terms(held, 0));
    } else if (code != MessageCode.ERROR) {
      throw new MalformedFrameException("unexpected reply code " + code);
    } else if (held.readableBytes() - Frames.LENGTH_BYTES == held.getInt(0)) {
      error = Riak.ErrorResp.parseFrom(Frames.body(held));
    }
  }

  private void readHead(TermReader terms) {
    int arity = terms.tuple();
    if (arity == 3 && terms.takeAtom(RiakError.TTB_RECORD)) {
      ByteString text = terms.binary();
      error = Riak.ErrorResp.newBuilder().setErrmsg(text).setErrcode((int) terms.integer()).build();
    } else if (arity == 2 && terms.takeAtom(TtbRecords.QUERY_REPLY) && terms.tuple() == 3) {
      Heading read = Heading.read(terms);
      rowsLeft = terms.list();
      heading = read;
      held.readerIndex(terms.position());
    } else {
      throw new TermException("the reply is not a result");
    }
  }

  private void readRows(Heading columns) {
    TermReader ahead = new TermReader(held, held.readerIndex(), held.writerIndex());
    for (; rowsLeft > 0; rowsLeft--) {
      int cells = ahead.tuple();
      if (cells != columns.types().size()) {
        throw new TermException("a row has not as many cells as the result has columns");
      }
      for (; cells > 0; cells--) {
        ahead.skip();
      }
      sink.onRow(columns, ahead.over(held.readerIndex(), ahead.position()));
      held.readerIndex(ahead.position());
    }
  }
}
