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
      # The second metric exists only where a profile is in use. A failed DKMS build ends here.
      - alert: PagetuneModuleMissing
        expr: pagetune_module_loaded == 0 and pagetune_profile_valid
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: The profile needs the module, which is not loaded. Run dkms status.
      - alert: PagetuneProfileDrift
        expr: pagetune_profile_drift > 0 or pagetune_profile_valid == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The machine is not as its profile says. Run pagetune profile check.
      - alert: PagetuneOomKill
        expr: increase(pagetune_oom_kills_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: The OOM killer has ended a process. Run pagetune explain.
      # On average, a tenth of one task's time.
      - alert: PagetuneStalls
        expr: rate(pagetune_stall_seconds_sum{kind!="throttled"}[10m]) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Tasks lose time to stalls of the kind {{ $labels.kind }}. Run pagetune stat --since -1h.
      # Its lowest of the last hour is 5 % of memory above its highest of an hour a day ago.
      - alert: PagetuneUnaccountedGrowing
        expr: >
          min_over_time(pagetune_memory_bytes{kind="unaccounted"}[1h])
            - max_over_time(pagetune_memory_bytes{kind="unaccounted"}[1h] offset 1d)
          > ignoring (kind) 0.05 * sum without (kind) (pagetune_memory_bytes)
        labels:
          severity: warning
        annotations:
          summary: Memory that is in no counter keeps growing. Run pagetune who --search.
      # Free huge blocks also vanish into the page cache, and come back. Pinned ones do not.
      - alert: PagetuneHugeBlocksVanishing
        expr: >
          pagetune_pinned_blocks > 0.5 * pagetune_blocks
          and pagetune_pinned_blocks > 2 * pagetune_fewest_pinned_blocks
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The kernel's pages pin over half of the huge blocks. Run pagetune doctor.
