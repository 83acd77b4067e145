package levee.proxy.execute;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.stream.Collectors.groupingBy;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import levee.protocol.result.ReplyFormat;
import levee.protocol.wire.Encoding;
import levee.protocol.wire.ReplySummary;
import levee.proxy.cluster.Failures;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.RefusedException;
import org.jspecify.annotations.Nullable;

/**
 * Identical queries, in order of arrival. The first one's execution runs for them all, on its event
 * loop and its connections. Its request ends no sooner than that execution, which is what keeps
 * those connections open if it leaves. Thread-safe.
 */
final class SharedExecution implements Recipients {
  private static final int MAX_MEMBERS = 256;

  /** These end a wait, so a query that arrived later may still be answered. */
  private static final Set<RefusalReason> WAIT_IS_OVER =
      EnumSet.of(
          RefusalReason.MEMORY_BUSY,
          RefusalReason.WORKERS_BUSY,
          RefusalReason.HEADROOM_UNKNOWN,
          RefusalReason.COUNTING,
          RefusalReason.QUEUE_FULL,
          RefusalReason.NO_NODE);

  /** These come of spooling a reply, which might have been relayed to a query that was alone. */
  private static final Set<RefusalReason> NOT_SPOOLED =
      EnumSet.of(RefusalReason.RESULT_TOO_LARGE, RefusalReason.SPOOL_FULL, RefusalReason.BAD_REPLY);

  private final SharedExecutions all;
  private final SharedExecutions.Key key;
  private final SharingQuery founder;
  private final List<SharingQuery> members = new ArrayList<>(1);
  private boolean joinable = true;

  /** Null until the execution has spooled its reply, and for good if it relays it. */
  private @Nullable SpooledReply reply;

  SharedExecution(SharedExecutions all, SharedExecutions.Key key, SharingQuery founder) {
    this.all = all;
    this.key = key;
    this.founder = founder;
    members.add(founder);
  }

  synchronized boolean join(SharingQuery member) {
    if (!joinable || members.size() == MAX_MEMBERS) {
      return false;
    }
    members.add(member);
    member.follow(members.get(0));
    all.joined.incrementAndGet();
    return true;
  }

  /** Call it once for each member. The founder's call starts the execution. */
  void watch(SharingQuery member) {
    var unused = member.recipient().caller().left().thenRun(this::cancelIfAllLeft);
    if (member.equals(founder)) {
      run(member);
    }
  }

  private void run(SharingQuery first) {
    var unused =
        first
            .runFor(this)
            .whenComplete(
                (answer, failure) -> {
                  if (failure == null) {
                    onAnswer(answer);
                  } else {
                    onFailure(Failures.unwrap(failure));
                  }
                });
  }

  private void cancelIfAllLeft() {
    SharingQuery first;
    synchronized (this) {
      if (members.isEmpty() || !members.stream().allMatch(SharingQuery::hasLeft)) {
        return;
      }
      joinable = false;
      first = members.get(0);
    }
    first.onAllLeft();
  }

  @Override
  public synchronized boolean isOpen() {
    return members.size() > 1 || members.get(0).recipient().isOpen();
  }

  @Override
  public synchronized InetAddress address() {
    return members.get(0).recipient().address();
  }

  @Override
  public Form fix() {
    synchronized (this) {
      joinable = false;
    }
    all.forget(key, this);
    return form();
  }

  /** If the members' formats differ, the others are made from TTB. */
  private synchronized Form form() {
    Recipient first = members.get(0).recipient();
    if (members.size() == 1) {
      return first.fix();
    }
    boolean alike = members.stream().allMatch(each -> formatOf(each).equals(first.format()));
    return new Form(
        alike ? first.format() : new ReplyFormat.Frame(first.format().version(), Encoding.TTB),
        null);
  }

  private static ReplyFormat formatOf(SharingQuery member) {
    return member.recipient().format();
  }

  /** The execution is over before anyone reads, so that no reader holds up another. */
  @Override
  public CompletableFuture<ReplySummary> deliver(SpooledReply whole) {
    reply = whole;
    return completedFuture(whole.summary());
  }

  private void onAnswer(Execution.Answer answer) {
    SpooledReply made = reply;
    if (made == null) {
      removeAll().get(0).endWith(completedFuture(answer));
      return;
    }
    ReplyFormat madeIn = form().format();
    List<SharingQuery> answered = removeAll();
    try (made) {
      answered.stream()
          .collect(groupingBy(SharedExecution::formatOf))
          .forEach(
              (format, alike) -> {
                if (format.equals(madeIn)) {
                  send(made, answer, alike, answered.get(0));
                } else {
                  transcode(made, answer, alike, answered.get(0));
                }
              });
    }
  }

  private void transcode(
      SpooledReply ttb, Execution.Answer answer, List<SharingQuery> alike, SharingQuery first) {
    var unused =
        ttb.transcodedFor(alike.get(0).recipient())
            .whenComplete(
                (transcoded, failure) -> {
                  if (failure != null) {
                    alike.forEach(member -> fail(member, Failures.unwrap(failure), true));
                    return;
                  }
                  try (transcoded) {
                    send(transcoded, answer, alike, first);
                  }
                });
  }

  private void send(
      SpooledReply whole, Execution.Answer answer, List<SharingQuery> alike, SharingQuery first) {
    for (SharingQuery member : alike) {
      if (!member.equals(first)) {
        all.saved.increment();
      }
      member.endWith(whole.sendTo(member.recipient()).thenApply(sent -> answer));
    }
  }

  private synchronized List<SharingQuery> removeAll() {
    List<SharingQuery> removed = List.copyOf(members);
    members.clear();
    countJoined(removed.size());
    return removed;
  }

  private void countJoined(int membersBefore) {
    if (membersBefore > 1) {
      all.joined.addAndGet(Math.max(1, members.size()) - membersBefore);
    }
  }

  /** Those whom the failure does not concern go on together, in the execution of their first. */
  private void onFailure(Throwable cause) {
    List<SharingQuery> failed = new ArrayList<>();
    SharingQuery next;
    boolean wasShared;
    synchronized (this) {
      int before = members.size();
      wasShared = before > 1;
      failed.add(members.remove(0));
      members.stream().filter(member -> !goesOn(member, cause)).forEach(failed::add);
      members.removeAll(failed);
      countJoined(before);
      next = members.isEmpty() ? null : members.get(0);
      members.forEach(member -> member.follow(members.get(0)));
      joinable &= next != null;
    }
    if (next == null) {
      all.forget(key, this);
    } else {
      cancelIfAllLeft();
      // Not from here, or a row of executions that fail at once would nest.
      next.recipient().caller().loop().execute(() -> run(next));
    }
    failed.forEach(member -> fail(member, cause, wasShared));
  }

  private static boolean goesOn(SharingQuery member, Throwable cause) {
    return cause instanceof CancellationException
        ? !member.hasLeft()
        : isRefusal(cause, WAIT_IS_OVER) && member.hasTimeLeft();
  }

  private static void fail(SharingQuery member, Throwable cause, boolean wasShared) {
    boolean alone = wasShared && isRefusal(cause, NOT_SPOOLED);
    member.endWith(alone ? member.runAlone() : failedFuture(cause));
  }

  private static boolean isRefusal(Throwable cause, Set<RefusalReason> reasons) {
    return cause instanceof RefusedException refused
        && reasons.contains(refused.refusal().reason());
  }
}
