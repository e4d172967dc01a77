groups:
  - name: pagetune
    rules:
      - alert: PagetuneStaleLimits
        expr: pagetune_zone_stale_limits == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The per-CPU limits of zone {{ $labels.zone }} do not fit its size. Run pagetune recalc.

      - alert: PagetuneHiddenMemory
        expr: >
          sum without (node, zone) (pagetune_zone_cached_bytes)
            > 0.05 * sum without (node, zone) (pagetune_zone_managed_bytes)
          and
          sum without (node, zone) (pagetune_zone_cached_bytes)
            > sum without (node, zone) (pagetune_zone_free_bytes)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: More memory is on per-CPU lists than is free. Run pagetune drain.

      # It also fires for a day after overrides are dropped on purpose.
      - alert: PagetuneOverridesLost
        expr: pagetune_zone_steered_cpus == 0 and max_over_time(pagetune_zone_steered_cpus[1d]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Zone {{ $labels.zone }} has lost its overrides. Check pagetune.service.
      - alert: PagetuneKillAverted
        expr: increase(pagetune_guard_kills_averted_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: Memory ran out, and only the pages on per-CPU lists averted an OOM kill.
      - alert: PagetuneMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?pagetune.prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: pagetune.prom is no longer written. Check pagetune-metrics.timer.
