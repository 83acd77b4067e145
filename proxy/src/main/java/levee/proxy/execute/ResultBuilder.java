package levee.proxy.execute;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.util.function.Function;
import levee.protocol.merge.MergeException;
import levee.protocol.merge.Merger;
import levee.protocol.pb.Riak;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.RowStream;
import levee.protocol.ttb.TermReader;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's reply in the making: nodes' replies go in, one after another, and one frame comes out.
 * The first failure is kept and becomes that frame, so a client never gets part of a result. Its
 * methods block, and are called one at a time on the spool's threads.
 */
final class ResultBuilder {
  private static final Logger LOG = LoggerFactory.getLogger(ResultBuilder.class);

  /** A reply stays in memory up to this size. */
  private static final int SPILL_BYTES = 256 * 1024;

  /** What the last of the nodes' replies did to the draft. */
  record Progress(boolean tookRows, boolean satisfied, boolean failed) {}

  @FunctionalInterface
  private interface Step {
    void run() throws IOException;
  }

  private final Spool spool;
  private final Encoding encoding;
  private final SpoolFile file;
  private final ReplyWriter writer;
  private final Merger merger;
  private RowStream stream = new RowStream(this::onRow);
  private boolean tookRows;
  private @Nullable RiakError failure;

  ResultBuilder(Spool spool, Encoding encoding, Function<ReplyWriter, Merger> merger) {
    this.spool = spool;
    this.encoding = encoding;
    this.file = new SpoolFile(spool);
    this.writer = new ReplyWriter(encoding);
    this.merger = merger.apply(writer);
  }

  void beginPart() {
    stream = new RowStream(this::onRow);
    tookRows = false;
  }

  void accept(ByteBuf chunk) {
    attempt(() -> stream.accept(chunk));
  }

  private void onRow(Heading heading, TermReader row) {
    tookRows = true;
    merger.onRow(heading, row);
  }

  /** Ends a part whose frame came whole. */
  void endPart() {
    attempt(
        () -> {
          if (!stream.complete()) {
            throw new MalformedFrameException("it ends before its last row");
          }
        });
  }

  Progress progress() {
    return new Progress(tookRows, merger.satisfied(), failure != null);
  }

  /** The result; or the first failure; or Riak's own error, if the last part was one. */
  SpooledReply finish() {
    Riak.ErrorResp riakError = stream.error();
    if (failure == null && riakError != null) {
      return error(asRiakSends(riakError));
    }
    attempt(merger::finish);
    if (failure != null) {
      return abandon(failure);
    }
    ByteBuf head = writer.finish();
    long bytes = head.readableBytes() + writer.bodyBytes();
    return new SpooledReply(
        spool, new ReplySummary(null, writer.rows(), bytes), head, file, writer.drain());
  }

  SpooledReply abandon(RiakError error) {
    return error(error.toFrame(heap(), encoding));
  }

  void discard() {
    file.close();
  }

  private SpooledReply error(ByteBuf frame) {
    discard();
    ReplySummary summary = new ReplySummary(RiakError.read(frame), 0, frame.readableBytes());
    return new SpooledReply(spool, summary, frame, file, Unpooled.EMPTY_BUFFER);
  }

  /** Not by way of {@link RiakError}, whose text is decoded and cut. */
  private ByteBuf asRiakSends(Riak.ErrorResp error) {
    int code = error.getErrcode();
    ByteString text = error.getErrmsg();
    return encoding == Encoding.PROTOBUF || code == RiakError.GENERAL
        ? Frames.protobuf(heap(), MessageCode.ERROR, error)
        : Frames.ttb(heap(), t -> t.tuple(3).atom(RiakError.TTB_RECORD).binary(text).integer(code));
  }

  /** Heap buffers, so that a reply which is closed unsent has nothing to release. */
  private static UnpooledByteBufAllocator heap() {
    return new UnpooledByteBufAllocator(false, true);
  }

  private void attempt(Step step) {
    if (failure != null) {
      return;
    }
    try {
      step.run();
      spill();
    } catch (MergeException e) {
      fail(e.error());
    } catch (IOException e) {
      LOG.warn("cannot write to the spool in {}: {}", spool.settings().dir(), e.toString());
      fail(tooBig("the result could not be written to the spool's disk"));
    } catch (RuntimeException e) {
      fail(
          new RiakError(
              RiakError.SUBMIT, "levee: cannot re-encode the node's reply: " + e.getMessage()));
    }
  }

  private void spill() throws IOException {
    long maxBytes = spool.settings().maxResultBytes();
    if (writer.bodyBytes() > maxBytes) {
      fail(
          tooBig(
              "the result is larger than spool.max_result ("
                  + maxBytes
                  + " bytes); ask for a shorter range"));
    } else if (writer.undrainedBytes() >= SPILL_BYTES && !file.append(writer.drain())) {
      fail(tooBig("other large results have used up spool.quota; retry later"));
    }
  }

  private void fail(RiakError error) {
    failure = error;
    discard();
  }

  private static RiakError tooBig(String reason) {
    return new RiakError(RiakError.RESULT_TOO_BIG, "levee: " + reason);
  }
}
