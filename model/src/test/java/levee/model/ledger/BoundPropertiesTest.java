package levee.model.ledger;

import static levee.model.ledger.Rig.MB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToIntFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** Were every running query to reach its bound, free memory or the allowance would hold them. */
class BoundPropertiesTest {
  @Property(seed = "7", tries = 100, shrinking = ShrinkingMode.OFF)
  void theBoundsOfSmallQueriesFitTogether(
      @ForAll @IntRange(min = 40, max = 1500) int freeMb, @ForAll long seed) {
    check(Rig.withHeadroom(freeMb), freeMb, seed, random -> 1 + random.nextInt(8));
  }

  @Property(seed = "7", tries = 100, shrinking = ShrinkingMode.OFF)
  void theBoundsOfSmallAndLargeQueriesFitTogether(
      @ForAll @IntRange(min = 40, max = 1500) int freeMb, @ForAll long seed) {
    check(
        Rig.withHeadroom(freeMb),
        freeMb,
        seed,
        random -> random.nextBoolean() ? 1 + random.nextInt(8) : 33 + random.nextInt(freeMb));
  }

  @Property(seed = "7", tries = 30, shrinking = ShrinkingMode.OFF)
  void theyFitTheAllowanceWhileHeadroomIsUnknown(@ForAll long seed) {
    check(
        Rig.whenUnknown(new UnknownHeadroom.SmallOnly()),
        0,
        seed,
        random -> 1 + random.nextInt(40));
  }

  private static void check(Rig rig, int freeMb, long seed, ToIntFunction<Random> pricesMb) {
    int limitMb = (int) Math.max(freeMb, Rig.LIMITS.small().allowanceBytes() / MB);
    Random random = new Random(seed);
    List<CompletableFuture<Grant>> waiting = new ArrayList<>();
    List<Reservation> running = new ArrayList<>();
    waiting.add(rig.askBounded(1, 2));
    Rig.granted(waiting.get(0));
    for (int step = 0; step < 100; step++) {
      if (random.nextInt(3) > 0 || running.isEmpty()) {
        int priceMb = pricesMb.applyAsInt(random);
        int excessMb = 1 + random.nextInt(random.nextBoolean() ? 40 : limitMb);
        waiting.add(rig.askBounded(priceMb, priceMb + excessMb));
      } else {
        // Nothing lingers, so all of the limit is on offer throughout.
        running.remove(random.nextInt(running.size())).release(Ending.UNSENT);
      }
      rig.advance(random.nextInt(400));
      for (CompletableFuture<Grant> answer : waiting) {
        if (answer.getNow(null) instanceof Grant.Granted granted) {
          running.add(granted.reservation());
        }
      }
      waiting.removeIf(CompletableFuture::isDone);

      List<Long> boundsMb = running.stream().map(each -> each.claim.bound().bytes() / MB).toList();
      assertThat(boundsMb.stream().mapToLong(mb -> mb).sum())
          .as("bounds of %s MB", boundsMb)
          .isLessThanOrEqualTo(limitMb);
    }
  }
}
