# A query refused as too large is Levee doing its job, so no rule fires on that.
# A drained node is in maintenance, so only LeveeNodeLeftDrained fires on it.
groups:
  - name: levee
    rules:
      - alert: LeveeDown
        expr: up{job="levee"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Levee on {{ $labels.instance }} cannot be scraped.

      - alert: LeveeNodeDown
        expr: levee_node_state{state="healthy"} == 0 unless ignoring (state) levee_node_state{state="drained"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The node {{ $labels.node }} is down, or is not in the cluster.

      - alert: LeveeNodeLeftDrained
        expr: levee_node_state{state="drained"} == 1
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: The node {{ $labels.node }} has been drained for 4 hours. Run 'levee undrain' when it is back.

      - alert: LeveeHeadroomUnknown
        expr: levee_headroom_known == 0 unless ignoring (state) levee_node_state{state="drained"} == 1
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: The free memory of {{ $labels.node }} is unknown. Run 'levee check'.

      - alert: LeveeHeadroomLow
        expr: levee_ledger_at_rest_bytes < 200e6 unless ignoring (state) levee_node_state{state="drained"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Even at rest, {{ $labels.node }} has under 200 MB for queries.

      - alert: LeveeOverloaded
        expr: |
          sum by (instance) (rate(levee_verdicts_total{reason=~"memory_busy|workers_busy|queue_full|counting|slicing_busy"}[5m]))
            / sum by (instance) (rate(levee_verdicts_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over a tenth of queries would fit an idle node, but are told to retry.

      - alert: LeveeUnderestimatesRows
        expr: |
          histogram_quantile(0.95,
            sum by (instance, le) (rate(levee_rows_actual_to_predicted_ratio_bucket[30m]))) > 1.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Queries return far more rows than predicted. Do writes bypass Levee?

      - alert: LeveeUnderestimatesMemory
        expr: increase(levee_surprises_total[30m]) > 5
        labels: {severity: warning}
        annotations:
          summary: Replies keep costing far more than their estimate. Run 'levee survey' on the busiest tables.

      - alert: LeveeSpoolFull
        expr: sum by (instance) (increase(levee_verdicts_total{reason="spool_full"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Levee on {{ $labels.instance }} refuses queries because its spool is full or has failed.

      - alert: LeveeFleetSplit
        expr: levee_fleet_state{state="shared"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Levee on {{ $labels.instance }} is without Redis, and uses only its share of memory.

      - alert: LeveeReloadFailed
        expr: levee_config_last_reload_successful == 0
        labels: {severity: warning}
        annotations:
          summary: Levee on {{ $labels.instance }} rejected its settings, and would not start again.
