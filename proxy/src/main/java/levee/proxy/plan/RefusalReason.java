package levee.proxy.plan;

import java.util.Locale;
import levee.model.ledger.Reason;
import levee.protocol.wire.RiakError;

/** Every reason for which Levee answers with an error. The name is the one in metrics and logs. */
public enum RefusalReason {
  TOO_LARGE(RiakError.RESULT_TOO_BIG),
  ROW_CAP(RiakError.RESULT_TOO_BIG),
  STALLS_NODE(RiakError.RESULT_TOO_BIG),
  HEADROOM_UNKNOWN(RiakError.RESULT_TOO_BIG),
  MEMORY_BUSY(RiakError.RESULT_TOO_BIG),
  WORKERS_BUSY(RiakError.RESULT_TOO_BIG),
  QUEUE_FULL(RiakError.RESULT_TOO_BIG),
  COUNTING(RiakError.RESULT_TOO_BIG),
  COUNT_FAILED(RiakError.RESULT_TOO_BIG),
  SUSPECT(RiakError.RESULT_TOO_BIG),
  RESULT_TOO_LARGE(RiakError.RESULT_TOO_BIG),
  SPOOL_FULL(RiakError.RESULT_TOO_BIG),
  SLICING_BUSY(RiakError.RESULT_TOO_BIG),
  SLICE_FAILED(RiakError.RESULT_TOO_BIG),
  BAD_REPLY(RiakError.SUBMIT),
  TOO_MANY_QUANTA(RiakError.TOO_MANY_QUANTA),
  NO_TABLE(RiakError.TABLE_INACTIVE),
  NO_SCHEMA(RiakError.SUBMIT),
  INVALID(RiakError.PARSE),
  HARMFUL(RiakError.PARSE),
  DENIED(RiakError.SUBMIT),
  CLIENT_BUSY(RiakError.SUBMIT),
  CANCELLED(RiakError.SUBMIT),
  SCAN_DENIED(RiakError.SUBMIT),
  SCAN_BUSY(RiakError.SUBMIT),
  NO_NODE(RiakError.SUBMIT),
  CONNECTION_LOST(RiakError.SUBMIT),
  OVER_LIMIT(RiakError.SUBMIT),
  PROXY_HEADER(RiakError.SUBMIT),
  NO_TLS(RiakError.GENERAL),
  TRUSTED_SOURCE(RiakError.GENERAL);

  private final int riakCode;

  RefusalReason(int riakCode) {
    this.riakCode = riakCode;
  }

  public static RefusalReason of(Reason reason) {
    return switch (reason) {
      case NEVER_FITS -> TOO_LARGE;
      case STALLS_NODE -> STALLS_NODE;
      case HEADROOM_UNKNOWN -> HEADROOM_UNKNOWN;
      case MEMORY_BUSY, QUEUED_BEHIND -> MEMORY_BUSY;
      case LOOSE_BOUND -> COUNTING;
      case WORKERS_BUSY, BUFFER_BUSY, NOT_QUIET -> WORKERS_BUSY;
      case QUEUE_FULL -> QUEUE_FULL;
      case NO_NODE -> NO_NODE;
    };
  }

  /** The error code, unless Riak has a more exact one for the fault. */
  int riakCode() {
    return riakCode;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
