# promtool test rules alerts_test.yml
rule_files: [alerts.yml]

tests:
  - name: a scrape that keeps failing
    interval: 1m
    input_series:
      - {series: 'up{job="levee",instance="a"}', values: 1 1 0x5}
      - {series: 'up{job="node",instance="b"}', values: 0x7}
    alert_rule_test:
      - {alertname: LeveeDown, eval_time: 2m, exp_alerts: []}
      - alertname: LeveeDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: levee, instance: a}
            exp_annotations:
              summary: Levee on a cannot be scraped.

  - name: one node of two is lost
    interval: 1m
    input_series:
      - {series: 'levee_node_state{node="r1",state="healthy"}', values: 1 1 0x5}
      - {series: 'levee_node_state{node="r1",state="drained"}', values: 0x7}
      - {series: 'levee_node_state{node="r2",state="healthy"}', values: 1x7}
      - {series: 'levee_node_state{node="r2",state="down"}', values: 0x7}
    alert_rule_test:
      - {alertname: LeveeNodeDown, eval_time: 2m, exp_alerts: []}
      - alertname: LeveeNodeDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, node: r1, state: healthy}
            exp_annotations:
              summary: The node r1 is down, or is not in the cluster.

  - name: a drained node is stopped for maintenance, and forgotten
    interval: 1m
    input_series:
      - {series: 'levee_node_state{node="r1",state="healthy"}', values: 0x250}
      - {series: 'levee_node_state{node="r1",state="drained"}', values: 1x250}
      - {series: 'levee_headroom_known{node="r1"}', values: 0x250}
      - {series: 'levee_ledger_at_rest_bytes{node="r1"}', values: 0x250}
    alert_rule_test:
      - {alertname: LeveeNodeDown, eval_time: 1h, exp_alerts: []}
      - {alertname: LeveeHeadroomUnknown, eval_time: 1h, exp_alerts: []}
      - {alertname: LeveeHeadroomLow, eval_time: 1h, exp_alerts: []}
      - {alertname: LeveeNodeLeftDrained, eval_time: 1h, exp_alerts: []}
      - alertname: LeveeNodeLeftDrained
        eval_time: 245m
        exp_alerts:
          - exp_labels: {severity: warning, node: r1, state: drained}
            exp_annotations:
              summary: The node r1 has been drained for 4 hours. Run 'levee undrain' when it is back.

  - name: a missed scrape passes, an outage does not
    interval: 1m
    input_series:
      - {series: 'levee_headroom_known{node="r1"}', values: 1 0 0 1 0x5}
    alert_rule_test:
      - {alertname: LeveeHeadroomUnknown, eval_time: 5m, exp_alerts: []}
      - alertname: LeveeHeadroomUnknown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, node: r1}
            exp_annotations:
              summary: The free memory of r1 is unknown. Run 'levee check'.

  - name: a node that stays short of memory
    interval: 1m
    input_series:
      - {series: 'levee_ledger_at_rest_bytes{node="r1"}', values: 600000000x4 150000000x20}
    alert_rule_test:
      - {alertname: LeveeHeadroomLow, eval_time: 10m, exp_alerts: []}
      - alertname: LeveeHeadroomLow
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, node: r1}
            exp_annotations:
              summary: Even at rest, r1 has under 200 MB for queries.

  - name: busy refusals count, too large ones do not
    interval: 1m
    input_series:
      - {series: 'levee_verdicts_total{instance="a",verdict="admit",reason="fits"}', values: 0+80x20}
      - {series: 'levee_verdicts_total{instance="a",verdict="refuse",reason="memory_busy"}', values: 0+20x20}
      - {series: 'levee_verdicts_total{instance="b",verdict="refuse",reason="too_large"}', values: 0+99x20}
      - {series: 'levee_verdicts_total{instance="b",verdict="refuse",reason="queue_full"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: LeveeOverloaded, eval_time: 5m, exp_alerts: []}
      - alertname: LeveeOverloaded
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Over a tenth of queries would fit an idle node, but are told to retry.

  - name: one reply in five has over twice the predicted rows
    interval: 1m
    input_series:
      - {series: 'levee_rows_actual_to_predicted_ratio_bucket{instance="a",le="1.0"}', values: 0+80x60}
      - {series: 'levee_rows_actual_to_predicted_ratio_bucket{instance="a",le="2.0"}', values: 0+80x60}
      - {series: 'levee_rows_actual_to_predicted_ratio_bucket{instance="a",le="+Inf"}', values: 0+100x60}
      - {series: 'levee_rows_actual_to_predicted_ratio_bucket{instance="b",le="1.0"}', values: 0+99x60}
      - {series: 'levee_rows_actual_to_predicted_ratio_bucket{instance="b",le="2.0"}', values: 0+99x60}
      - {series: 'levee_rows_actual_to_predicted_ratio_bucket{instance="b",le="+Inf"}', values: 0+100x60}
    alert_rule_test:
      - {alertname: LeveeUnderestimatesRows, eval_time: 20m, exp_alerts: []}
      - alertname: LeveeUnderestimatesRows
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Queries return far more rows than predicted. Do writes bypass Levee?

  - name: one surprise passes, one a minute does not
    interval: 1m
    input_series:
      - {series: 'levee_surprises_total{instance="a"}', values: 0+1x20}
      - {series: 'levee_surprises_total{instance="b"}', values: 0 1x19}
    alert_rule_test:
      - alertname: LeveeUnderestimatesMemory
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Replies keep costing far more than their estimate. Run 'levee survey' on the busiest tables.

  - name: the spool fills once
    interval: 1m
    input_series:
      - {series: 'levee_verdicts_total{instance="a",verdict="refuse",reason="spool_full"}', values: 0 0 3x20}
    alert_rule_test:
      - alertname: LeveeSpoolFull
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Levee on a refuses queries because its spool is full or has failed.
      - {alertname: LeveeSpoolFull, eval_time: 20m, exp_alerts: []}

  - name: Redis goes away
    interval: 1m
    input_series:
      - {series: 'levee_fleet_state{instance="a",state="shared"}', values: 1 1 0x10}
    alert_rule_test:
      - {alertname: LeveeFleetSplit, eval_time: 4m, exp_alerts: []}
      - alertname: LeveeFleetSplit
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, state: shared}
            exp_annotations:
              summary: Levee on a is without Redis, and uses only its share of memory.

  - name: a bad file is reloaded
    interval: 1m
    input_series:
      - {series: 'levee_config_last_reload_successful{instance="a"}', values: 1 1 0}
    alert_rule_test:
      - {alertname: LeveeReloadFailed, eval_time: 1m, exp_alerts: []}
      - alertname: LeveeReloadFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: Levee on a rejected its settings, and would not start again.
