package levee.model.cost;

import static levee.model.cost.Workloads.count;
import static levee.model.cost.Workloads.firstTen;
import static levee.model.cost.Workloads.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.util.List;
import levee.model.cost.Workload.Kind;
import levee.protocol.schema.RiakVersion;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class CostModelTest {
  private static final CostModel MODEL = CostModel.prior(RiakVersion.TS_1_5);
  private static final long HUGE = 1_000_000_000_000_000L;

  @Test
  void aSmallQueryIsPricedSmall() {
    assertThat(MODEL.price(select(10, true)).bytes()).isBetween(10_000L, 600_000L);
    assertThat(MODEL.price(select(10, false)).bytes()).isBetween(10_000L, 300_000L);
  }

  @Test
  void coversARiverQueryMeasuredOnAnotherMachineWithLittleToSpare() {
    assertThat(MODEL.price(select(59_860, true)).bytes())
        .isBetween(1_384_000_000L * 9 / 10, 1_800_000_000L);
    assertThat(MODEL.price(select(59_860, false)).bytes()).isBetween(191_000_000L, 290_000_000L);
  }

  @Test
  void theSameRowsCostMoreInOneQuantumThanInMany() {
    var oneQuantum = new Workload(259_200, 259_200, 1, 8, 55, Kind.AGGREGATE, 1, 1, 8, true, false);

    Price price = MODEL.price(oneQuantum);

    assertThat(price.bytes()).isGreaterThan(3 * MODEL.price(count(259_200)).bytes());
    assertThat(price.otherNodeBytes()).isBetween(price.bytes() / 2, price.bytes());
  }

  @Test
  void protobufEncodingFallsOnTheCoordinatorAlone() {
    assertThat(MODEL.price(select(50_000, true)).otherNodeBytes())
        .isEqualTo(MODEL.price(select(50_000, false)).otherNodeBytes());
  }

  @Test
  void onlyABufferedQueryStallsOthersAndItPaysForEveryMatchedRow() {
    Price limited = MODEL.price(firstTen(8640));

    assertThat(Duration.ofNanos(limited.stallNanos()))
        .isBetween(Duration.ofSeconds(2), Duration.ofSeconds(10));
    assertThat(limited.workNanos()).isGreaterThan(limited.stallNanos());
    assertThat(limited.bytes()).isGreaterThanOrEqualTo(MODEL.price(count(8640)).bytes() - 1000);
    assertThat(MODEL.price(select(8640, false)).stallNanos()).isZero();
  }

  @Test
  void growsInAStraightLineFarBeyondTheData() {
    assertThat(MODEL.price(select(10_000_000_000L, true)).bytes())
        .isCloseTo(1000 * MODEL.price(select(10_000_000, true)).bytes(), withinPercentage(10));
  }

  @Test
  void saturatesWithoutOverflow() {
    long most = Long.MAX_VALUE;
    double widest = Double.MAX_VALUE;
    var all =
        new Workload(most, most, most, 511, widest, Kind.GROUPS, most, 511, widest, true, true);

    assertThat(MODEL.price(all)).isEqualTo(new Price(Price.MAX, Price.MAX, Price.MAX, Price.MAX));
  }

  @Test
  void predictsEachShippedTableFromTheOthersWithinAThird() {
    List<Peak> peaks =
        ShippedPeaks.read(RiakVersion.TS_1_5).stream().map(ShippedPeaks.Shipped::peak).toList();
    var tables = peaks.stream().map(peak -> peak.workload().tableColumns()).distinct().toList();
    for (int columns : tables) {
      var model =
          CostModel.fit(
              RiakVersion.TS_1_5,
              peaks.stream().filter(p -> p.workload().tableColumns() != columns).toList());
      double[] ratios =
          peaks.stream()
              .filter(p -> p.workload().tableColumns() == columns && p.bytes() > 100e6)
              .filter(p -> p.workload().rowBytes() < 500)
              .mapToDouble(p -> (double) p.bytes() / model.expectedBytes(p.workload()))
              .sorted()
              .toArray();
      assertThat(ratios[ratios.length / 2]).as("%d columns", columns).isBetween(0.75, 1.33);
    }
  }

  @Test
  void rejectsImpossibleWorkloads() {
    assertThatIllegalArgumentException().isThrownBy(() -> select(-1, true));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Workload(1, 1, 1, 3, Double.NaN, Kind.ROWS, 1, 3, 8, true, false));
  }

  @Property(seed = "1", tries = 2000)
  void noPartOfAPriceFallsAsTheRangeGrows(
      @ForAll @LongRange(max = HUGE) long rows,
      @ForAll @LongRange(max = HUGE) long more,
      @ForAll @LongRange(min = 1, max = 1_000_000) long perQuantum,
      @ForAll @IntRange(min = 1, max = 511) int columns,
      @ForAll Kind kind,
      @ForAll boolean protobuf,
      @ForAll boolean buffered) {
    List<Price> prices =
        List.of(rows, rows + more).stream()
            .map(
                n ->
                    new Workload(
                        n,
                        perQuantum,
                        n / perQuantum,
                        columns,
                        50,
                        kind,
                        n,
                        1,
                        8,
                        protobuf,
                        buffered))
            .map(MODEL::price)
            .toList();

    assertThat(prices).extracting(Price::bytes).isSorted();
    assertThat(prices).extracting(Price::otherNodeBytes).isSorted();
    assertThat(prices).extracting(Price::workNanos).isSorted();
    assertThat(prices).extracting(Price::stallNanos).isSorted();
    assertThat(prices).allMatch(price -> price.otherNodeBytes() <= price.bytes());
  }
}
