package levee.proxy.query;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import levee.model.ledger.Admission;
import levee.model.ledger.Claim;
import levee.model.ledger.Grant;
import levee.model.ledger.Reservation;
import levee.protocol.sql.Scan;
import levee.proxy.execute.Slicer;
import levee.proxy.plan.Policy;
import levee.proxy.plan.QuerySettings;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import org.jspecify.annotations.Nullable;

/** The steps from one query's reading to its verdict. */
final class Hearing {
  /** What every hearing draws on. */
  record Court(
      Appraiser appraiser,
      Objections objections,
      Judge judge,
      Admission admission,
      Lessons lessons,
      ResendDetector repeats,
      VerdictLog log) {}

  private final Court court;
  private final QuerySettings settings;
  private final Inquiry inquiry;
  private final @Nullable String repeatedId;
  private final long deadlineNanos;

  Hearing(Court court, QuerySettings settings, Inquiry inquiry, long nowNanos) {
    this.court = court;
    this.settings = settings;
    this.inquiry = inquiry;
    this.repeatedId = court.repeats().onQuery(inquiry.client(), inquiry.query(), nowNanos);
    // A repeat is judged afresh, since the answer may have changed, but it does not wait again.
    this.deadlineNanos = repeatedId == null ? nowNanos + settings.maxWait().toNanos() : nowNanos;
  }

  CompletableFuture<Verdict> hear(Reading reading) {
    if (reading instanceof Reading.Harmless harmless) {
      return completedFuture(new Verdict.Pass(harmless.statement(), harmless.change()));
    } else if (reading instanceof Reading.Forbidden forbidden) {
      return completedFuture(new Verdict.Forbid(forbidden.error()));
    } else if (reading instanceof Reading.Rejected rejected) {
      if (!settings.observing()) {
        return completedFuture(refuse(rejected.refusal()));
      }
      court.log().wouldRefuse(rejected.refusal(), inquiry.origin());
      return completedFuture(new Verdict.Pass(null, null));
    }
    return hear(((Reading.Scanning) reading).scan());
  }

  /** Most queries wait for nothing, and are spared a chain of futures. */
  CompletableFuture<Verdict> hear(Scan scan) {
    Policy policy = settings.policy(scan.schema().name(), inquiry.client());
    Refusal early = court.objections().beforeCounting(scan);
    if (settings.observing()) {
      return completedFuture(observe(scan, policy, early));
    }
    if (early != null) {
      return completedFuture(sliceOrRefuse(scan, policy, early));
    }
    Appraisal known = court.appraiser().atOnce(inquiry, scan, policy, deadlineNanos);
    return known != null
        ? admit(known)
        : court.appraiser().appraise(inquiry, scan, policy, deadlineNanos).thenCompose(this::admit);
  }

  private CompletableFuture<Verdict> admit(Appraisal appraisal) {
    Refusal refusal = court.objections().beforeAdmission(appraisal);
    if (refusal != null) {
      return completedFuture(sliceOrRefuse(appraisal.scan(), appraisal.policy(), refusal));
    }
    Claim claim = appraisal.claim(inquiry.client(), inquiry.preferredNode(), deadlineNanos);
    CompletableFuture<Grant> grant = court.admission().request(claim);
    return grant.isDone()
        ? completedFuture(onGrant(appraisal, grant.join()))
        : inquiry.waitFor(grant).thenApply(granted -> onGrant(appraisal, granted));
  }

  private Verdict onGrant(Appraisal appraisal, Grant grant) {
    if (grant instanceof Grant.Denied denied) {
      Refusal refusal = court.objections().denied(appraisal, denied);
      return sliceOrRefuse(appraisal.scan(), appraisal.policy(), refusal);
    }
    court.log().admitted();
    Ticket ticket =
        new Ticket(
            inquiry.origin(), appraisal, ((Grant.Granted) grant).reservation(), court.lessons());
    return new Verdict.Admit(ticket, () -> sliceInstead(appraisal));
  }

  /** For an admitted query that Riak's own limits then refuse. */
  private Verdict.@Nullable Slice sliceInstead(Appraisal appraisal) {
    Refusal tooLarge = Refusal.of(RefusalReason.TOO_LARGE, "past Riak's own limits");
    return court.judge().unlessSliced(inquiry, appraisal.scan(), appraisal.policy(), tooLarge)
            == null
        ? slice(appraisal.scan(), appraisal.policy(), tooLarge)
        : null;
  }

  private Verdict sliceOrRefuse(Scan scan, Policy policy, Refusal refusal) {
    Refusal standing = court.judge().unlessSliced(inquiry, scan, policy, refusal);
    return standing == null ? slice(scan, policy, refusal) : refuse(standing);
  }

  private Verdict.Slice slice(Scan scan, Policy policy, Refusal instead) {
    court.log().sliced(inSlices(scan, instead), inquiry.origin());
    return new Verdict.Slice(
        scan, new Slicer.Client(inquiry.client(), policy.priority(), policy.threshold()));
  }

  /** The refusal's advice is not for a query that will be answered. */
  private static Refusal inSlices(Scan scan, Refusal instead) {
    return Refusal.of(instead.outcome(), "run in slices").about(scan.schema().name());
  }

  private Verdict refuse(Refusal refusal) {
    String id = repeatedId;
    if (id == null) {
      id = court.log().refused(refusal, inquiry.origin());
      // What follows these may be the same query, but with a table that now exists.
      if (refusal.outcome() != RefusalReason.NO_TABLE
          && refusal.outcome() != RefusalReason.NO_SCHEMA) {
        court.repeats().onRefused(inquiry.client(), inquiry.query(), id);
      }
    } else {
      court.log().refusedAgain();
    }
    return new Verdict.Refuse(refusal.toError(id));
  }

  /** Lets the query go as it is, charged like any other, and judges it on the side. */
  private Verdict observe(Scan scan, Policy policy, @Nullable Refusal early) {
    if (early != null) {
      record(scan, policy, early);
    } else {
      var unused =
          court
              .appraiser()
              .appraise(inquiry, scan, policy, deadlineNanos)
              .thenAccept(
                  appraisal -> record(scan, policy, court.judge().dryRun(inquiry, appraisal)));
    }
    int node = inquiry.preferredNode();
    if (node == Claim.ANY_NODE) {
      return new Verdict.Pass(scan.select(), null);
    }
    Appraisal sent = court.appraiser().guess(inquiry, scan, policy);
    Reservation charge = court.admission().charge(sent.claim(inquiry.client(), node, 0), node);
    return new Verdict.Admit(
        new Ticket(inquiry.origin(), sent, charge, court.lessons()), () -> null);
  }

  private void record(Scan scan, Policy policy, @Nullable Refusal refusal) {
    if (refusal == null) {
      court.log().admitted();
      return;
    }
    Refusal standing = court.judge().unlessSliced(inquiry, scan, policy, refusal);
    if (standing == null) {
      court.log().wouldSlice(inSlices(scan, refusal), inquiry.origin());
    } else {
      court.log().wouldRefuse(standing, inquiry.origin());
    }
  }
}
