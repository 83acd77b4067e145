package levee.proxy.plan;

import levee.model.cost.Price;
import levee.model.cost.Workload;
import org.jspecify.annotations.Nullable;

/**
 * What a scan is expected to cost.
 *
 * @param rows the best estimate of the rows that it matches
 * @param workload what was priced: for a scan that may run, the most rows that it may match
 * @param failure why counting failed, if the basis is {@link Basis#FAILED}
 */
public record Prediction(
    long rows, Workload workload, Price price, Basis basis, @Nullable Failure failure) {
  /** What a client is told of a count that failed, and its cause, which an operator may see. */
  public record Failure(Refusal refusal, Throwable cause) {}

  /** What a prediction rests on. Only the first two may be admitted. */
  public enum Basis {
    /** The range has been counted. */
    COUNTED,
    /** Some of it has not, and is priced at the most that it can plausibly hold. */
    PLAUSIBLE,
    /** Counting stopped, having shown the scan to be too large. The figures are extrapolated. */
    AT_LEAST,
    /** The deadline passed. The count goes on, so a retry may be answered. */
    COUNTING,
    FAILED
  }

  public Prediction failed(Failure cause) {
    return new Prediction(rows, workload, price, Basis.FAILED, cause);
  }
}
