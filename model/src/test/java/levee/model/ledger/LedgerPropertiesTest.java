package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static levee.model.ledger.Rig.MS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import levee.model.cost.Price;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Random histories, against nodes whose true memory the test keeps itself. */
class LedgerPropertiesTest {
  private static final long CAP = 600 * MB;

  enum Action {
    ASK_SMALL,
    ASK_LARGE,
    END,
    CANCEL,
    WAIT,
    SCRAPE,
    DELIVER_SCRAPE,
    LOSE_HEADROOM,
    TOGGLE_NODE
  }

  record Step(Action action, int amount, int choice) {}

  @Provide
  Arbitrary<List<Step>> histories() {
    Arbitrary<Action> actions =
        Arbitraries.oneOf(
            Arbitraries.of(Action.class),
            Arbitraries.of(Action.ASK_LARGE, Action.END, Action.ASK_SMALL));
    return Combinators.combine(
            actions, Arbitraries.integers().between(0, 600), Arbitraries.integers().between(0, 999))
        .as(Step::new)
        .list()
        .ofMinSize(50)
        .ofMaxSize(200);
  }

  @Property(tries = 200, seed = "41")
  void largeQueriesNeverPassTheCapAndTheLedgerAlwaysDrains(
      @ForAll("histories") List<Step> history, @ForAll @IntRange(min = 1, max = 3) int nodes) {
    World world = new World(nodes);
    for (Step step : history) {
      world.apply(step);
      world.check();
    }
    world.drain();
  }

  private static final class World {
    final Rig rig;
    final int nodes;
    final List<CompletableFuture<Grant>> waiting = new ArrayList<>();
    final List<Reservation> running = new ArrayList<>();
    final Headroom[] scraped;

    World(int nodes) {
      this.nodes = nodes;
      rig = new Rig(Rig.LIMITS, nodes);
      scraped = new Headroom[nodes];
      for (int node = 0; node < nodes; node++) {
        scraped[node] = new Headroom.Known(CAP, rig.now);
        rig.admission.onHeadroom(node, scraped[node]);
      }
    }

    void apply(Step step) {
      int node = step.choice() % nodes;
      switch (step.action()) {
        case ASK_SMALL -> ask(new Price(step.amount() * MB / 50, 0, MS, 0), step);
        case ASK_LARGE -> {
          long bytes = (33 + step.amount()) * MB;
          long stall = step.choice() % 7 == 0 ? 600 * MS : 0;
          ask(new Price(bytes, bytes / (1 + step.choice() % 5), 700 * MS, stall), step);
        }
        case END -> {
          if (!running.isEmpty()) {
            Reservation ended = running.remove(step.choice() % running.size());
            ended.release(List.of(Ending.values()).get(step.amount() % 4));
            ended.release(Ending.UNSENT);
          }
        }
        case CANCEL -> {
          if (!waiting.isEmpty()) {
            waiting.remove(step.choice() % waiting.size()).cancel(false);
          }
        }
        case WAIT -> rig.advance(step.amount() * 5L);
        // Each running query has so far taken some part of its price.
        case SCRAPE ->
            scraped[node] =
                new Headroom.Known(CAP - largeBytesOn(node) * step.amount() / 600, rig.now);
        case DELIVER_SCRAPE -> rig.admission.onHeadroom(node, scraped[node]);
        case LOSE_HEADROOM -> rig.admission.onHeadroom(node, new Headroom.Unknown("lost"));
        case TOGGLE_NODE ->
            rig.admission.setRole(node, step.amount() % 3 > 0 ? NodeRole.SERVING : NodeRole.ABSENT);
      }
    }

    void ask(Price price, Step step) {
      Priority priority = List.of(Priority.values()).get(step.choice() % 4);
      int node = step.choice() % (nodes + 1) - 1;
      waiting.add(
          rig.admission.request(
              new Claim(price, step.choice() % 3, priority, 0.9, node, rig.now + 2_000 * MS)));
    }

    long largeBytesOn(int node) {
      return running.stream()
          .filter(each -> each.lane == Lane.LARGE)
          .mapToLong(
              each -> each.node() == node ? each.price().bytes() : each.price().otherNodeBytes())
          .sum();
    }

    void check() {
      for (var each = waiting.iterator(); each.hasNext(); ) {
        CompletableFuture<Grant> answer = each.next();
        if (answer.isDone()) {
          each.remove();
          if (answer.join() instanceof Grant.Granted granted) {
            running.add(granted.reservation());
            checkGrant(granted.reservation());
          }
        }
      }
      LedgerSnapshot snapshot = rig.admission.snapshot();
      assertThat(snapshot.waitingSmall() + snapshot.waitingLarge()).isEqualTo(waiting.size());
      for (LedgerSnapshot.Node node : snapshot.nodes()) {
        assertThat(node.runningLarge()).isBetween(0, 2);
        assertThat(node.runningSmall()).isBetween(0, 16);
        assertThat(node.reservedBytes()).isNotNegative();
      }
    }

    void checkGrant(Reservation reservation) {
      assertThat(rig.node(reservation.node()).available()).isTrue();
      if (reservation.lane == Lane.LARGE) {
        for (int node = 0; node < nodes; node++) {
          if (rig.node(node).available() && rig.node(node).availableBytes().isPresent()) {
            assertThat(largeBytesOn(node)).as("at their peaks, on node %d", node).isLessThan(CAP);
          }
        }
      }
      assertThat(running)
          .filteredOn(each -> each.node() == reservation.node() && each.price().stallNanos() > 0)
          .hasSizeLessThan(2);
    }

    void drain() {
      rig.advance(2_000);
      check();
      assertThat(waiting).as("past every deadline").isEmpty();
      running.forEach(reservation -> reservation.release(Ending.REPLIED));
      rig.advance(1_000);
      rig.advance(11_000);
      for (int node = 0; node < nodes; node++) {
        rig.admission.setRole(node, NodeRole.SERVING);
        rig.sample(node, 600);
        assertThat(rig.node(node).availableBytes()).hasValue(CAP);
        assertThat(rig.node(node).runningLarge() + rig.node(node).runningSmall()).isZero();
      }
      rig.run(540);
    }
  }
}
