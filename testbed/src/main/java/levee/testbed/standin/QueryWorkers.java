package levee.testbed.standin;

import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import levee.protocol.result.Result;
import levee.protocol.sql.Scan;
import levee.protocol.sql.Shape;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.RiakError;
import levee.testbed.standin.memory.ByteCosts;
import levee.testbed.standin.memory.Cost;
import levee.testbed.standin.memory.ResidentMemory;
import levee.testbed.standin.memory.Work;
import levee.testbed.standin.store.Rejection;
import levee.testbed.standin.store.Selection;
import levee.testbed.standin.store.Tally;

/** Riak's three query workers and their queue. Nothing but the node's death cancels a query. */
final class QueryWorkers {
  private static final int WORKERS = 3;
  private static final int WAITING_PLACES = 15;

  private final ExecutorService pool = Executors.newFixedThreadPool(WORKERS);
  private final Semaphore places = new Semaphore(WORKERS + WAITING_PLACES);

  /** Every SELECT calls the one process that writes the rows of LIMIT and ORDER BY to disk. */
  private final Semaphore queryBuffer = new Semaphore(1, true);

  private final Machine machine;
  private final ResidentMemory memory;
  private final BooleanSupplier survives;

  QueryWorkers(Machine machine, ResidentMemory memory, BooleanSupplier survives) {
    this.machine = machine;
    this.memory = memory;
    this.survives = survives;
  }

  /** Queues a scan, and waits for the next answer in the mailbox: usually that scan's. */
  Result run(Scan scan, Encoding encoding, Mailbox mailbox) throws InterruptedException {
    if (!places.tryAcquire()) {
      throw new Rejection(RiakError.SUBMIT, "overload");
    }
    try {
      return mailbox.submitAndAwait(
          () -> pool.execute(() -> answer(scan, encoding, mailbox)),
          machine.settings().limits().timeout());
    } catch (RejectedExecutionException e) {
      throw new InterruptedException("the node has died");
    }
  }

  private void answer(Scan scan, Encoding encoding, Mailbox mailbox) {
    try {
      Result result = work(scan, encoding, mailbox);
      if (survives.getAsBoolean()) {
        mailbox.deliver(result);
      }
    } catch (RuntimeException e) {
      mailbox.fail(e);
    } catch (InterruptedException died) {
      Thread.currentThread().interrupt();
    }
  }

  private Result work(Scan scan, Encoding encoding, Mailbox connection)
      throws InterruptedException {
    boolean buffered = scan.shape().buffered();
    queryBuffer.acquire();
    if (!buffered) {
      queryBuffer.release();
    }
    try {
      long startNanos = System.nanoTime();
      Selection selection =
          Selection.run(
              scan, machine.database().queried(scan.schema().name()), System.currentTimeMillis());
      Tally matched = selection.matched();
      int returned = selection.result().rows().size();
      OptionalLong refusedAfter =
          scan.shape().kind() == Shape.Kind.AGGREGATE
              ? OptionalLong.empty()
              : matched.rowsReadWhenRefused(
                  machine.settings().limits().maxReturnedBytes(),
                  (double) returned / Math.max(1, matched.rows()));
      long read = refusedAfter.orElse(matched.rows());
      var work =
          new Work(
              kind(scan.shape()),
              encoding == Encoding.PROTOBUF && refusedAfter.isEmpty(),
              read,
              Math.min(read, matched.fullestQuantumRows()),
              scan.schema().columns().size(),
              matched.meanRowBytes(),
              Math.min(read, returned),
              scan.shape().columns().size());
      var least =
          new Cost(
              ByteCosts.leastPeakBytes(
                  (long) (read * matched.meanRowBytes()),
                  refusedAfter.isEmpty() ? selection.returnedBytes() : 0),
              ScanTime.nanos(scan.quanta(), selection.scannedRows(), selection.scannedBytes()));
      spend(work, least, startNanos, connection);
      if (refusedAfter.isPresent()) {
        throw new Rejection(
            RiakError.RESULT_TOO_BIG, "Projected result of a SELECT query is too big");
      }
      return selection.result();
    } finally {
      places.release();
      if (buffered) {
        queryBuffer.release();
      }
    }
  }

  /** Parsing happens in the connection's own process, so it waits for no worker. */
  void parse(int sqlBytes, Mailbox connection) throws InterruptedException {
    Cost cost = ByteCosts.ofParsing(machine.settings().version(), sqlBytes);
    if (cost.peakBytes() > 0) {
      hold(Work.NO_ROWS, cost, connection);
      machine.counters().workNanos().add(cost.workNanos());
      if (!survives.getAsBoolean()) {
        throw new InterruptedException("the node has died");
      }
    }
  }

  /** Takes the memory of a real node, and the part of its time that the real scan has left. */
  private void spend(Work work, Cost least, long startNanos, Mailbox connection)
      throws InterruptedException {
    Cost drawn = machine.runs().draw(work, machine.noise());
    long realNanos = Math.max(drawn.workNanos(), least.workNanos());
    long workNanos =
        Math.max(least.workNanos(), (long) (realNanos * machine.settings().workScale()));
    long leftNanos = Math.max(0, workNanos - (System.nanoTime() - startNanos));
    hold(work, new Cost(Math.max(drawn.peakBytes(), least.peakBytes()), leftNanos), connection);
    machine.counters().workNanos().add(realNanos);
  }

  private void hold(Work work, Cost cost, Mailbox connection) throws InterruptedException {
    var running = memory.begin(work, cost, connection);
    Pause.nanos(cost.workNanos());
    memory.end(running);
  }

  private static Work.Kind kind(Shape shape) {
    if (shape.buffered()) {
      return Work.Kind.BUFFERED;
    }
    return shape.kind() == Shape.Kind.ROWS ? Work.Kind.ROWS : Work.Kind.AGGREGATE;
  }

  void close() {
    pool.shutdownNow();
  }
}
