rule_files: [alerts.yml]

tests:
  - interval: 1m
    input_series:
      - series: pagetune_zone_stale_limits{node="0",zone="Normal"}
        values: 0x9 1x40
      - series: pagetune_zone_steered_cpus{node="0",zone="Normal"}
        values: 4x9 0x40
      - series: pagetune_zone_steered_cpus{node="0",zone="DMA"}
        values: 0x50
      - series: pagetune_zone_managed_bytes{node="0",zone="Normal"}
        values: 1000x50
      - series: pagetune_zone_cached_bytes{node="0",zone="Normal"}
        values: 100x50
      - series: pagetune_zone_free_bytes{node="0",zone="Normal"}
        values: 500x19 50x30
      - series: pagetune_guard_kills_averted_total
        values: 3x19 4x30
      - series: node_textfile_mtime_seconds{file="/textfiles/pagetune.prom"}
        values: 0+60x19 1200x30
      - series: node_textfile_mtime_seconds{file="/textfiles/other.prom"}
        values: 0x50
    alert_rule_test:
      - {eval_time: 18m, alertname: PagetuneKillAverted}
      - {eval_time: 18m, alertname: PagetuneMetricsStale}
      - {eval_time: 18m, alertname: PagetuneStaleLimits}
      - {eval_time: 18m, alertname: PagetuneHiddenMemory}
      - {eval_time: 18m, alertname: PagetuneOverridesLost}
      - eval_time: 40m
        alertname: PagetuneStaleLimits
        exp_alerts:
          - exp_labels: {severity: warning, node: "0", zone: Normal}
            exp_annotations:
              summary: The per-CPU limits of zone Normal do not fit its size. Run pagetune recalc.
      - eval_time: 40m
        alertname: PagetuneHiddenMemory
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More memory is on per-CPU lists than is free. Run pagetune drain.
      - eval_time: 40m
        alertname: PagetuneOverridesLost
        exp_alerts:
          - exp_labels: {severity: warning, node: "0", zone: Normal}
            exp_annotations:
              summary: Zone Normal has lost its overrides. Check pagetune.service.
      - eval_time: 40m
        alertname: PagetuneKillAverted
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Memory ran out, and only the pages on per-CPU lists averted an OOM kill.
      - eval_time: 40m
        alertname: PagetuneMetricsStale
        exp_alerts:
          - exp_labels: {severity: warning, file: /textfiles/pagetune.prom}
            exp_annotations:
              summary: pagetune.prom is no longer written. Check pagetune-metrics.timer.
