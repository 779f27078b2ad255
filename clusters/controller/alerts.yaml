# Prometheus rules for controllers built on shardbench/controller, at its default timers. One `job` is one controller.
groups:
  - name: sharded-controller
    rules:
      - alert: ShardCoverageLow
        # The two counts are taken moments apart, so under churn they differ a little.
        expr: min by (job) (shardbench_controller_coverage_ratio) < 0.99
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The replicas together hold fewer objects than the API server has.
      - alert: ShardCoverageUnknown
        expr: count by (job) (shardbench_controller_lease_held) unless on (job) shardbench_controller_coverage_ratio
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: No replica is counting objects, so a gap would go unseen.
      - alert: ShardDuplicates
        expr: max by (job) (shardbench_controller_duplicate_ratio) > 0.01
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The replicas together hold more objects than the API server has.
      - alert: ShardProbeMissed
        expr: shardbench_controller_probes_missed > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Changes to a synthetic object are not reaching the owner of its range.
      - alert: ShardSelectorStale
        expr: >-
          shardbench_controller_selector_generation
          < on (job) group_left () max by (job) (shardbench_controller_table_generation)
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: A replica has not taken up the ranges of the current generation.
      - alert: ShardTableRefused
        expr: max by (job) (shardbench_controller_table_refused) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The range table is invalid, so no range can change owner.
      - alert: ShardLeaseLost
        expr: shardbench_controller_lease_held == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: A replica cannot renew its Lease, and is doing no work.
      - alert: ShardLagHigh
        expr: >-
          shardbench_controller_probe_lag_seconds > 5
          or histogram_quantile(0.99, rate(shardbench_controller_queue_wait_seconds_bucket[5m])) > 60
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Changes are slow to arrive at a replica, or to leave its queue.
      - alert: ShardReconnectsFrequent
        # A healthy watch is opened again every five to ten minutes.
        expr: rate(shardbench_controller_reconnects_total[10m]) + rate(shardbench_controller_lists_total[10m]) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A replica keeps reconnecting or relisting.
      - alert: ShardFallback
        # A replica leaves fallback for a moment whenever any server filters, so count what it drops.
        expr: rate(shardbench_controller_foreign_objects_total[5m]) > 0 or shardbench_controller_fallback == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: An API server is ignoring the shard selector, so a replica receives every object.
      - alert: ShardLoadSkewed
        expr: >-
          max by (job) (sum by (job, instance) (shardbench_controller_range_load))
          > 2 * avg by (job) (sum by (job, instance) (shardbench_controller_range_load)) + 100
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: One replica has over twice the mean load, and balancing has not relieved it.
