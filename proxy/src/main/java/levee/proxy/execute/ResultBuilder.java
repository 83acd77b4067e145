package levee.proxy.execute;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Function;
import levee.protocol.merge.MergeException;
import levee.protocol.merge.Merger;
import levee.protocol.pb.Riak;
import levee.protocol.result.Heading;
import levee.protocol.result.ReplyFormat;
import levee.protocol.result.ReplyWriter;
import levee.protocol.result.RowStream;
import levee.protocol.ttb.TermException;
import levee.protocol.ttb.TermReader;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MalformedFrameException;
import levee.protocol.wire.MessageCode;
import levee.protocol.wire.ReplySummary;
import levee.protocol.wire.RiakError;
import levee.proxy.plan.Formats;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A client's reply in the making: nodes' replies go in, one after another, and one frame comes out,
 * so a client never gets part of a result. Its methods block, are called one at a time on the
 * spool's threads, and throw a {@link RefusedException} if there can be no such frame.
 */
final class ResultBuilder {
  private static final Logger LOG = LoggerFactory.getLogger(ResultBuilder.class);

  /** A reply stays in memory up to this size. */
  private static final int SPILL_BYTES = 256 * 1024;

  private record Output(ReplyFormat format, ReplyWriter writer, Merger merger) {}

  private final Spool spool;
  private final Recipients recipients;
  private final Function<ReplyWriter, Merger> newMerger;
  private final SpoolFile file;
  private @Nullable Output output;
  private RowStream stream = new RowStream(this::onRow);
  private boolean tookRows;
  private long rowsBeforePart;
  private Riak.@Nullable ErrorResp riaksError;
  private boolean finished;

  ResultBuilder(Spool spool, Recipients recipients, Function<ReplyWriter, Merger> newMerger) {
    this.spool = spool;
    this.recipients = recipients;
    this.newMerger = newMerger;
    this.file = new SpoolFile(spool, recipients.address());
  }

  /**
   * Fixes the recipients, and so the format. Unlike the other methods, it is called on the event
   * loop, as a request for rows is sent. It may be called again.
   */
  void begin() {
    if (output == null) {
      ReplyFormat format = recipients.fix().format();
      ReplyWriter writer = new ReplyWriter(format);
      output = new Output(format, writer, newMerger.apply(writer));
    }
  }

  private Output output() {
    return Objects.requireNonNull(output, "rows were asked for while others could still join");
  }

  void accept(ByteBuf chunk) {
    merge(() -> stream.accept(chunk));
  }

  private void onRow(Heading heading, TermReader row) {
    tookRows = true;
    output().merger().onRow(heading, row);
  }

  /** Ends a reply that came whole. */
  SliceTarget.Part endPart() {
    if (!stream.complete()) {
      throw unreadable("it ends before its last row");
    }
    riaksError = stream.error();
    dropPart();
    Merger merger = output().merger();
    boolean failedInMerge = false;
    if (riaksError == null) {
      merge(merger::endSlice);
      failedInMerge = riaksError != null;
    }
    long rows = merger.rowsMatched() - rowsBeforePart;
    rowsBeforePart = merger.rowsMatched();
    return new SliceTarget.Part(rows, merger.satisfied() || failedInMerge);
  }

  /** Ends a reply that broke off, and says whether the result is still free of its rows. */
  boolean dropPart() {
    boolean clean = !tookRows;
    stream = new RowStream(this::onRow);
    tookRows = false;
    return clean;
  }

  /** The result; or Riak's own error, if the last part was one or the merge meets one. */
  SpooledReply finish() {
    if (riaksError == null) {
      merge(output().merger()::finish);
    }
    if (riaksError != null) {
      discard();
      ByteBuf frame = asRiakSends(riaksError);
      ReplySummary summary = new ReplySummary(RiakError.read(frame), 0, frame.readableBytes());
      return new SpooledReply(spool, summary, frame, file, Unpooled.EMPTY_BUFFER);
    }
    if (!file.seal()) {
      throw spoolFull();
    }
    finished = true;
    ReplyWriter writer = output().writer();
    ByteBuf head = writer.finish();
    long bytes = head.readableBytes() + writer.bodyBytes();
    return new SpooledReply(
        spool, new ReplySummary(null, writer.rows(), bytes), head, file, writer.drain());
  }

  void discard() {
    if (!finished) {
      file.close();
    }
  }

  /**
   * Not by way of {@link RiakError}, whose text is decoded and cut. On the heap, like all parts.
   */
  private ByteBuf asRiakSends(Riak.ErrorResp error) {
    var heap = new UnpooledByteBufAllocator(false, true);
    int code = error.getErrcode();
    ByteString text = error.getErrmsg();
    return !output()
                .format()
                .equals(new ReplyFormat.Frame(output().format().version(), Encoding.TTB))
            || code == RiakError.GENERAL
        ? Frames.protobuf(heap, MessageCode.ERROR, error)
        : Frames.ttb(heap, t -> t.tuple(3).atom(RiakError.TTB_RECORD).binary(text).integer(code));
  }

  private void merge(Runnable step) {
    try {
      step.run();
    } catch (MergeException e) {
      String text = String.valueOf(e.getMessage());
      if (e.kind() == MergeException.Kind.TOO_LARGE) {
        throw new RefusedException(RefusalReason.RESULT_TOO_LARGE, text);
      }
      riaksError =
          Riak.ErrorResp.newBuilder()
              .setErrcode(RiakError.SUBMIT)
              .setErrmsg(ByteString.copyFromUtf8(text))
              .build();
    } catch (MalformedFrameException | TermException e) {
      throw unreadable(String.valueOf(e.getMessage()));
    }
    spill();
  }

  private static RefusedException unreadable(String why) {
    return new RefusedException(
        RefusalReason.BAD_REPLY, "cannot re-encode the node's reply: " + why);
  }

  private static RefusedException spoolFull() {
    return new RefusedException(
        RefusalReason.SPOOL_FULL, "other large results have used up spool.quota. Retry in 5 s.");
  }

  private void requireWithin(String setting, long maxBytes) {
    if (output().writer().bodyBytes() > maxBytes) {
      throw new RefusedException(
          RefusalReason.RESULT_TOO_LARGE,
          "the result is larger than %s (%s). Ask for a shorter range."
              .formatted(setting, Formats.bytes(maxBytes)));
    }
  }

  private void spill() {
    ReplyWriter writer = output().writer();
    requireWithin("spool.max_result", spool.settings().maxResultBytes());
    requireWithin("spool.quota", spool.settings().quotaBytes());
    try {
      if (writer.undrainedBytes() >= SPILL_BYTES && !file.append(writer.drain())) {
        throw spoolFull();
      }
    } catch (IOException e) {
      LOG.warn("cannot write to the spool in {}: {}", spool.dir(), e.toString());
      throw new RefusedException(
          RefusalReason.SPOOL_FULL,
          "the result could not be written to the spool's disk, which is full or has failed");
    }
  }
}
