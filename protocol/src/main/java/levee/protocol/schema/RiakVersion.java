package levee.protocol.schema;

/** The releases of Riak TS that Levee knows, oldest first. They differ in SQL, bytes and memory. */
public enum RiakVersion {
  TS_1_5("1.5.2"),
  TS_3_0("3.0.0");

  private final String release;

  RiakVersion(String release) {
    this.release = release;
  }

  /** The number under which it was released. */
  public String release() {
    return release;
  }

  /**
   * Whether any filter may crash a node. 3.0's LevelDB binding reads it from a worker's heap on
   * another thread, and the worker may have collected its garbage by then.
   */
  public boolean filtersCanCrash() {
    return this == TS_3_0;
  }
}
