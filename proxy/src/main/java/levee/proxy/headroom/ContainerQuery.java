package levee.proxy.headroom;

/** The PromQL of the {@code cadvisor} preset. {@code {}} marks where the matchers go. */
final class ContainerQuery {
  static final String SELECTOR = "container_memory_working_set_bytes{}";

  /**
   * Memory that the kernel cannot take back. The working set also holds active page cache, which
   * fills a database's container to its limit. cAdvisor has exported that part since 2024. The
   * other forms are for older ones, and for a Prometheus that keeps only some of the metrics.
   */
  private static final String USED =
      "(container_memory_working_set_bytes{} - container_memory_total_active_file_bytes{}"
          + " or container_memory_usage_bytes{} - container_memory_cache{}"
          + " or container_memory_rss{} > 0"
          + " or container_memory_working_set_bytes{})";

  /**
   * kube-prometheus-stack drops cAdvisor's own limit. That of kube-state-metrics comes from another
   * job, so the matchers do not apply to it: it takes on the labels of the container's series.
   */
  private static final String LIMIT =
      "(container_spec_memory_limit_bytes{} > 0"
          + " or 0 * container_memory_working_set_bytes{}"
          + " + on (cluster, namespace, pod, container) group_left ()"
          + " min by (cluster, namespace, pod, container)"
          + " (kube_pod_container_resource_limits{resource=\"memory\"} > 0))";

  /** A limit of 0 means none: such a container has whatever its machine has left. */
  private static final String LEFT_ON_MACHINE =
      "(container_spec_memory_limit_bytes{} == 0) + on (instance) group_left ()"
          + " (min by (instance) (machine_memory_bytes) - max by (instance) "
          + USED.replace("{}", "{id=\"/\"}")
          + ")";

  static final String BYTES = "clamp_min(" + LIMIT + " - " + USED + ", 0) or " + LEFT_ON_MACHINE;

  private ContainerQuery() {}
}
