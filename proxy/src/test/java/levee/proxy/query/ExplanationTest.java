package levee.proxy.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalLong;
import levee.model.cost.Price;
import levee.model.cost.Workload;
import levee.protocol.schema.TimeRange;
import levee.protocol.wire.Encoding;
import levee.proxy.plan.Plan;
import levee.proxy.plan.Refusal;
import levee.proxy.plan.RefusalReason;
import levee.proxy.plan.Size;
import levee.proxy.size.TestScans;
import org.junit.jupiter.api.Test;

class ExplanationTest {
  private static Size extrapolated(long bytes) {
    Price price = new Price(bytes, 0, 0, 0);
    return new Size(
        TestScans.over(TestScans.readings(7), new TimeRange(0, 1000)),
        60,
        Encoding.TTB,
        new Size.Rows(Size.Basis.AT_LEAST, 900, 100, 100, 100, 1000),
        new Workload(900, 900, 1, 8, 50, Workload.Kind.ROWS, 900, 8, 50, false, false),
        price,
        Size.UNBOUNDED,
        price,
        /* heavy= */ true,
        /* quarantined= */ false,
        null,
        0);
  }

  private static Explanation explain(Plan plan, long availableBytes) {
    return Explanation.of(plan, Encoding.TTB, OptionalLong.of(availableBytes));
  }

  @Test
  void itsFiguresAreThoseOfItsMessage() {
    var figures = new Refusal.Figures(520L, 400L);
    var refusal = new Refusal(RefusalReason.TOO_LARGE, 1022, "too large", null, figures);

    Explanation answer = explain(new Plan.Refuse(extrapolated(500), refusal), 120);

    assertThat(answer.bytes()).isEqualTo(520);
    assertThat(answer.availableBytes()).isEqualTo(400);
  }

  @Test
  void anEstimateAboveWhatIsAvailableIsNotSaidToFit() {
    Plan plan = new Plan.Whole(extrapolated(500));

    assertThat(explain(plan, 400).verdict()).isEqualTo("wait");
    assertThat(explain(plan, 400).reason()).isEqualTo("counting");
    assertThat(explain(plan, 600).verdict()).isEqualTo("admit");
  }
}
