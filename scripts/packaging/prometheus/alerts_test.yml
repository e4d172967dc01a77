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

  # Host b is healthy throughout, and has no profile. Host a goes wrong after a day.
  - interval: 1m
    input_series:
      - {series: 'pagetune_module_loaded{host="a"}', values: 1x1499 0x120}
      - {series: 'pagetune_module_loaded{host="b"}', values: 0x1620}
      - {series: 'pagetune_profile_valid{host="a"}', values: 1x1620}
      - {series: 'pagetune_profile_drift{host="a"}', values: 0x1499 2x120}
      - {series: 'pagetune_oom_kills_total{host="a"}', values: 2x1594 3x25}
      - {series: 'pagetune_oom_kills_total{host="b"}', values: 2x1620}
      - {series: 'pagetune_stall_seconds_sum{host="a",kind="limit"}', values: 0x1499 0+12x120}
      - {series: 'pagetune_stall_seconds_sum{host="b",kind="limit"}', values: 0+1x1620}
      - {series: 'pagetune_stall_seconds_sum{host="b",kind="throttled"}', values: 0+30x1620}
      - {series: 'pagetune_memory_bytes{host="a",kind="unaccounted"}', values: 10x1499 200x120}
      - {series: 'pagetune_memory_bytes{host="a",kind="free"}', values: 990x1499 800x120}
      - {series: 'pagetune_memory_bytes{host="b",kind="unaccounted"}', values: 300x1620}
      - {series: 'pagetune_memory_bytes{host="b",kind="free"}', values: 700x1620}
      - {series: 'pagetune_blocks{host="a"}', values: 500x1620}
      - {series: 'pagetune_pinned_blocks{host="a"}', values: 100x1499 400x120}
      - {series: 'pagetune_fewest_pinned_blocks{host="a"}', values: 50x1620}
      - {series: 'pagetune_blocks{host="b"}', values: 500x1620}
      - {series: 'pagetune_pinned_blocks{host="b"}', values: 400x1620}
      - {series: 'pagetune_fewest_pinned_blocks{host="b"}', values: 380x1620}
    alert_rule_test:
      - {eval_time: 1490m, alertname: PagetuneModuleMissing}
      - {eval_time: 1490m, alertname: PagetuneProfileDrift}
      - {eval_time: 1490m, alertname: PagetuneOomKill}
      - {eval_time: 1490m, alertname: PagetuneStalls}
      - {eval_time: 1490m, alertname: PagetuneUnaccountedGrowing}
      - {eval_time: 1490m, alertname: PagetuneHugeBlocksVanishing}
      - eval_time: 1600m
        alertname: PagetuneModuleMissing
        exp_alerts:
          - exp_labels: {severity: critical, host: a}
            exp_annotations:
              summary: The profile needs the module, which is not loaded. Run dkms status.
      - eval_time: 1600m
        alertname: PagetuneProfileDrift
        exp_alerts:
          - exp_labels: {severity: warning, host: a}
            exp_annotations:
              summary: The machine is not as its profile says. Run pagetune profile check.
      - eval_time: 1600m
        alertname: PagetuneOomKill
        exp_alerts:
          - exp_labels: {severity: warning, host: a}
            exp_annotations:
              summary: The OOM killer has ended a process. Run pagetune explain.
      - eval_time: 1600m
        alertname: PagetuneStalls
        exp_alerts:
          - exp_labels: {severity: warning, host: a, kind: limit}
            exp_annotations:
              summary: Tasks lose time to stalls of the kind limit. Run pagetune stat --since -1h.
      - eval_time: 1600m
        alertname: PagetuneUnaccountedGrowing
        exp_alerts:
          - exp_labels: {severity: warning, host: a}
            exp_annotations:
              summary: Memory that is in no counter keeps growing. Run pagetune who --search.
      - eval_time: 1600m
        alertname: PagetuneHugeBlocksVanishing
        exp_alerts:
          - exp_labels: {severity: warning, host: a}
            exp_annotations:
              summary: The kernel's pages pin over half of the huge blocks. Run pagetune doctor.
