# Alert rules for the gateways' /metrics. Add this file to Prometheus' rule_files.
# Every gateway reports the same pools, so each rule on a pool takes the maximum over them.
groups:
  - name: berth
    rules:
      - alert: BerthRunFailed
        expr: max by (pool, cron_job) (berth_cron_runs_since_success) > 0
        labels: {severity: warning}
        annotations:
          summary: The last run of {{ $labels.cron_job }} did not succeed

      # A run was skipped because the one before had not ended, or is overdue because its job is
      # held or nothing is being scheduled.
      - alert: BerthRunMissed
        expr: >-
          max by (pool, cron_job) (berth_cron_runs_skipped) > 0
          or time() - max by (pool, cron_job) (berth_cron_next_run_timestamp_seconds) > 300
        labels: {severity: warning}
        annotations:
          summary: A run of {{ $labels.cron_job }} was due and has not started

      - alert: BerthServiceBelowCount
        expr: >-
          max by (pool, service) (berth_service_healthy_instances)
          < max by (pool, service) (berth_service_wanted_instances)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} has too few healthy instances: {{ $value }}"

      # `berth forget NODE` ends this for a node that is gone for good.
      - alert: BerthNodeLost
        expr: max by (pool) (berth_nodes{state="lost"}) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Pool {{ $labels.pool }} has lost nodes: {{ $value }}"

      - alert: BerthSchedulerStalled
        expr: >-
          max by (instance) (berth_health{status="ready"}) == 0
          or max by (instance) (berth_scheduler_input_stalled_seconds) > 60
          or absent(berth_health)
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Work is not being scheduled; /healthz says why
