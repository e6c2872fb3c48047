# promtool test rules examples/prometheus/alerts-test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a failed run alerts once for two gateways, until a retry succeeds
    interval: 1m
    input_series:
      - {series: 'berth_cron_runs_since_success{pool="p",cron_job="sweep",instance="a"}', values: 0 0 1 1 0}
      - {series: 'berth_cron_runs_since_success{pool="p",cron_job="sweep",instance="b"}', values: 0 0 1 1 0}
    alert_rule_test:
      - {eval_time: 1m, alertname: BerthRunFailed}
      - eval_time: 2m
        alertname: BerthRunFailed
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, cron_job: sweep}
            exp_annotations: {summary: The last run of sweep did not succeed}
      - {eval_time: 4m, alertname: BerthRunFailed}

  - name: a run is missed if it is skipped or overdue
    interval: 1m
    input_series:
      - {series: 'berth_cron_runs_skipped{pool="p",cron_job="slow"}', values: 0 1 0x10}
      - {series: 'berth_cron_next_run_timestamp_seconds{pool="p",cron_job="held"}', values: 120x12}
    alert_rule_test:
      - eval_time: 1m
        alertname: BerthRunMissed
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, cron_job: slow}
            exp_annotations: {summary: A run of slow was due and has not started}
      - {eval_time: 7m, alertname: BerthRunMissed}
      - eval_time: 8m
        alertname: BerthRunMissed
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, cron_job: held}
            exp_annotations: {summary: A run of held was due and has not started}

  - name: a service may dip for a moment, and not for five minutes
    interval: 1m
    input_series:
      - {series: 'berth_service_wanted_instances{pool="p",service="web"}', values: 3x12}
      - {series: 'berth_service_healthy_instances{pool="p",service="web"}', values: 3 2 3 2x9}
    alert_rule_test:
      - {eval_time: 7m, alertname: BerthServiceBelowCount}
      - eval_time: 8m
        alertname: BerthServiceBelowCount
        exp_alerts:
          - exp_labels: {severity: warning, pool: p, service: web}
            exp_annotations: {summary: "web has too few healthy instances: 2"}

  - name: a lost node alerts, and a drained one does not
    interval: 1m
    input_series:
      - {series: 'berth_nodes{pool="p",state="lost"}', values: 0 0 1 1}
      - {series: 'berth_nodes{pool="p",state="drained"}', values: 1 1 1 1}
    alert_rule_test:
      - {eval_time: 2m, alertname: BerthNodeLost}
      - eval_time: 3m
        alertname: BerthNodeLost
        exp_alerts:
          - exp_labels: {severity: warning, pool: p}
            exp_annotations: {summary: "Pool p has lost nodes: 1"}

  - name: a scheduler is stalled if it is not ready or an input is held up
    interval: 1m
    input_series:
      - {series: 'berth_health{status="ready",instance="a"}', values: 0 1 0x8}
      - {series: 'berth_health{status="ready",instance="b"}', values: 1x10}
      - {series: 'berth_scheduler_input_stalled_seconds{topic="t",instance="b"}', values: 0 0+60x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: BerthSchedulerStalled}
      - eval_time: 6m
        alertname: BerthSchedulerStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: &stalled {summary: Work is not being scheduled; /healthz says why}
          - exp_labels: {severity: critical, instance: b}
            exp_annotations: *stalled

  - name: so is one that no gateway speaks for
    interval: 1m
    alert_rule_test:
      - eval_time: 4m
        alertname: BerthSchedulerStalled
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: *stalled
