package levee.model.cost;

/** Holds the current model. Safe to read from any thread. */
public final class CostLearner {
  private final CostModel model;

  public CostLearner(CostModel prior) {
    this.model = prior;
  }

  public CostModel model() {
    return model;
  }
}
