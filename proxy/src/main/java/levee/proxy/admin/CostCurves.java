package levee.proxy.admin;

import java.util.List;
import java.util.stream.IntStream;
import levee.model.cost.CostLearner;
import levee.model.cost.CostLearners;
import levee.model.cost.CostModel;
import levee.model.cost.Workload;
import levee.protocol.schema.RiakVersion;
import levee.proxy.cluster.Topology;

/**
 * The fitted model of the cluster's newest Riak version, drawn for one typical table.
 *
 * @param learnedPeaks how many of this cluster's own peaks the fit includes
 */
record CostCurves(
    String release, int columns, long rowsPerQuantum, int learnedPeaks, List<Curve> curves) {
  private static final int COLUMNS = 8;
  private static final double ROW_BYTES = 50;
  private static final long ROWS_PER_QUANTUM = 2000;
  private static final int STEPS_PER_DECADE = 4;

  record Curve(String name, List<Point> points) {}

  record Point(long rows, long expectedBytes, long priceBytes) {}

  static CostCurves of(CostLearners learners, Topology topology) {
    RiakVersion version = topology.newestVersion();
    CostLearner learner = learners.of(version);
    CostModel model = learner.model();
    return new CostCurves(
        version.release(),
        COLUMNS,
        ROWS_PER_QUANTUM,
        learner.learned().calibrated().size() + learner.learned().served().size(),
        List.of(
            curve("SELECT *, protobuf", model, Workload.Kind.ROWS, true),
            curve("SELECT *, TTB", model, Workload.Kind.ROWS, false),
            curve("COUNT(*)", model, Workload.Kind.AGGREGATE, false)));
  }

  /** From a hundred rows to a million. */
  private static Curve curve(String name, CostModel model, Workload.Kind kind, boolean protobuf) {
    return new Curve(
        name,
        IntStream.rangeClosed(2 * STEPS_PER_DECADE, 6 * STEPS_PER_DECADE)
            .mapToObj(
                step ->
                    workload(
                        Math.round(Math.pow(10, (double) step / STEPS_PER_DECADE)), kind, protobuf))
            .map(
                work ->
                    new Point(
                        work.rowsMatched(), model.expectedBytes(work), model.price(work).bytes()))
            .toList());
  }

  private static Workload workload(long rows, Workload.Kind kind, boolean protobuf) {
    boolean all = kind == Workload.Kind.ROWS;
    return new Workload(
        rows,
        ROWS_PER_QUANTUM,
        1 + rows / ROWS_PER_QUANTUM,
        COLUMNS,
        ROW_BYTES,
        kind,
        all ? rows : 1,
        all ? COLUMNS : 1,
        all ? ROW_BYTES : Long.BYTES,
        protobuf,
        false);
  }
}
