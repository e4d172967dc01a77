# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: pagetune
protocol: genetlink
doc: |
  Sees and steers the page allocator. The monitor group, and the operations
  whose doc starts with "Unprivileged", are open to all; the rest need
  CAP_SYS_ADMIN in the initial user namespace. Lists of nodes and CPUs are text such as "0-3,8", or "all".
  A signal ends a long request with ECONNABORTED. The unprivileged dumps work
  while memory goes offline. They fail with EBUSY only if that began before loading.
  Numbers are fixed: new entries go at the end of each list.

definitions:
  -
    name: max-list-length
    type: const
    value: 8191
  -
    name: max-rules
    type: const
    value: 1024
  -
    name: max-batch
    type: const
    value: 256
  -
    name: max-high
    doc: The kernel adds to high in an int.
    type: const
    value: 1073741823
  -
    name: min-batches-per-list
    doc: The kernel's own floor. Where high equals batch, a list grows without bound.
    type: const
    value: 4
  -
    name: min-tunable-high
    doc: Below this, the kernel's decay of high stalls and keeps a CPU's worker busy.
    type: const
    value: 8
  -
    name: list-share-divisor
    doc: One list may be asked to hold its zone's pages divided by this.
    type: const
    value: 8
  -
    name: zone-share-divisor
    doc: The same for all of a zone's lists together, without allow-large.
    type: const
    value: 2
  -
    name: max-duration-ms
    type: const
    value: 2592000000
  -
    name: max-bench-pages
    type: const
    value: 16777216
  -
    name: default-extent
    type: const
    value: 262144
  -
    name: max-extent
    type: const
    value: 33554432
  -
    name: max-plans
    type: const
    value: 16
  -
    name: max-upcoming
    type: const
    value: 512
  -
    name: histogram-buckets
    doc: Bucket n counts times from 2^(n-1) ns to below 2^n; the last has no end.
    type: const
    value: 38
  -
    name: trace-period
    doc: One sample of the trace stands for so many pages.
    type: const
    value: 512
  -
    name: history-minutes
    doc: The history has so many, beside the one that is open.
    type: const
    value: 1500
  -
    name: history-zones
    doc: It follows the free memory of so many zones.
    type: const
    value: 48
  -
    name: source
    type: enum
    value-start: 1
    entries: [netlink, sysfs, module]
  -
    name: event-type
    type: enum
    value-start: 1
    entries: [set, reset, bypass, recalc, drain, numa-stat, isolated, restored,
              expired, released, hook, hugeclear, compact, guard, guard-drain,
              kill-averted, yielded, resumed, shield, pool, pool-zero, pack]
  -
    name: clear-mode
    type: enum
    value-start: 1
    entries: ["off", auto, extent, nontemporal]
  -
    name: clear-method
    type: enum
    value-start: 1
    entries: [stock, stos, movnti, clzero]
  -
    name: block-kind
    type: enum
    value-start: 1
    # A block with several obstacles is named after the last of them.
    entries: [hole, free, movable, other-type, writeback, pinned, mlocked, kernel,
              slab, huge, reserved, held]
  -
    name: outcome
    type: enum
    value-start: 1
    entries: [won, unsuitable, busy, low-memory, given-back, not-needed]
  -
    name: noise-kind
    type: enum
    value-start: 1
    entries: [work, call, tlb-flush, reschedule, irq-work]
  -
    name: page-use
    type: enum
    value-start: 1
    # All but the first two keep a range from being emptied.
    entries: [free, movable, slab, page-table, kernel, pinned, hugetlb, reserved, cma,
              hole]
  -
    name: hook
    doc: Requests and replies give a hook by its name, and a lease likewise.
    type: enum
    value-start: 1
    entries: [stat, hugeclear, noise, shield, trace, pack]
  -
    name: lease
    type: enum
    value-start: 1
    entries: [settings, numa-stat, stat, hugeclear, compact, guard, noise, hooks, census,
              trace, pack]
  -
    name: owner-kind
    type: enum
    value-start: 1
    # From slab to nameless they pin their blocks. The last three of those are what a
    # search is for; a stale-vmalloc area's caller has been unloaded. kernel-data,
    # per-cpu-data and pipe only hold pages. held is for the results of a search.
    entries: [free, per-cpu-list, anonymous, shared, cache, hugetlb, zsmalloc, balloon,
              poisoned, reserved, slab, page-table, memmap, vmalloc, module, page-pool,
              stale-vmalloc, charged, nameless, kernel-data, per-cpu-data, pipe, held]
  -
    name: stall-kind
    type: enum
    value-start: 1
    # limit and high are at a cgroup's memory.max and memory.high. The time of throttled
    # is part of another stall's.
    entries: [reclaim, limit, high, compaction, throttled]
  -
    name: sufferer-role
    type: enum
    value-start: 1
    entries: [cgroup, process, longest]

attribute-sets:
  -
    name: feature
    attributes:
      - {name: name, type: string}
      - {name: available, type: flag}
      - {name: reason, type: string, doc: Why the feature is off.}
  -
    name: hook
    attributes:
      - {name: name, type: string}
      - {name: attached, type: flag}
      - {name: kept, type: flag, doc: It stays attached when not in use.}
  -
    name: state
    attributes:
      - {name: isolated-cpus, type: string, doc: From every source.}
      - {name: bypass-cpus, type: string}
      - {name: partition-cpus, type: string, doc: As last given to isolated-set.}
      - {name: temporary, type: flag, doc: A socket holds temporary settings.}
      - {name: hook, type: nest, nested-attributes: hook, multi-attr: true}
      - name: generation
        type: u32
        doc: Changes on hotplug, and when overrides or bypass change or expire.
      - {name: shield-cpus, type: string}
      - {name: give-way, type: flag}
  -
    name: lease
    doc: One kind of temporary state that a socket holds.
    attributes:
      - {name: name, type: string}
      - {name: refusal, type: string, doc: The text of the EBUSY that it causes.}
      - {name: pid, type: u32, doc: "In the caller's namespace, if it is visible there."}
  -
    name: zone
    attributes:
      - {name: pad, type: pad}
      - {name: node, type: u32}
      - {name: name, type: string}
      - {name: managed-pages, type: u64}
      - {name: free-pages, type: u64}
      - {name: low-watermark, type: u64}
      - {name: kernel-batch, type: u32}
      - {name: kernel-high, type: u32, doc: The lower end where high tunes itself.}
      - {name: kernel-high-max, type: u32, doc: Only where high tunes itself.}
      - {name: overwrites, type: u64, doc: How often overrides were put back.}
      - {name: allow-large, type: flag}
      - {name: min-watermark, type: u64}
      - {name: high-watermark, type: u64}
      - {name: held-pages, type: u64, doc: Free memory that a compaction holds.}
  -
    name: pageset
    attributes:
      - {name: node, type: u32}
      - {name: zone, type: string}
      - {name: cpu, type: u32}
      - {name: count, type: u32, doc: Base pages on the lists.}
      - {name: batch, type: u32}
      - {name: high, type: u32}
      - {name: high-min, type: u32, doc: Only where high tunes itself.}
      - {name: high-max, type: u32, doc: Only where high tunes itself.}
      - {name: override-batch, type: u32, doc: As asked for.}
      - {name: override-high, type: u32, doc: As asked for.}
      - {name: expires-ms, type: u32, doc: Time until both timed values have ended.}
      - {name: lasting-batch, type: u32, doc: The override without its timed part.}
      - {name: lasting-high, type: u32, doc: The override without its timed part.}
      - {name: bypass, type: flag}
      - {name: offline, type: flag}
      - {name: batch-expires-ms, type: u32}
      - {name: high-expires-ms, type: u32}
      - {name: yielding, type: flag, doc: The override is lowered while its zone is short.}
  -
    name: guard
    doc: All after enabled are counts, which run from the loading of the module.
    attributes:
      - {name: pad, type: pad}
      - {name: enabled, type: flag}
      - {name: drains, type: u64}
      - {name: returned-pages, type: u64}
      - {name: kills-averted, type: u64, doc: Shortages that ended with a rescue and no kill.}
      - {name: rescues, type: u64, doc: Times that the OOM killer stood down.}
  -
    name: pack
    doc: All after enabled are counts, which run from the loading of the module.
    attributes:
      - {name: pad, type: pad}
      - {name: enabled, type: flag}
      - {name: moved-pages, type: u64}
      - {name: dropped-pages, type: u64, doc: Page cache that nobody had read.}
      - {name: blocks, type: u64, doc: Times that a block was emptied for the kernel.}
      - {name: fallbacks, type: u64, doc: Kernel allocations that took part of a movable block.}
      - {name: fell-behind, type: u64, doc: "Times that a stock, or the budget, ran out."}
      - {name: backoffs, type: u64}
  -
    name: rule
    doc: A selection of pagesets and, in settings-set, what to do to them.
    attributes:
      - {name: nodes, type: string}
      - {name: zones, type: string, doc: Names with commas between; any case.}
      - {name: cpus, type: string}
      - {name: local, type: flag, doc: Only the CPUs of each zone's own node.}
      - {name: batch, type: u32}
      - {name: high, type: u32}
      - {name: auto-batch, type: flag, doc: Drop the override of batch.}
      - {name: auto-high, type: flag, doc: Drop the override of high.}
  -
    name: target
    subset-of: rule
    attributes: [{name: nodes}, {name: zones}, {name: cpus}, {name: local}]
  -
    name: skip
    attributes:
      - {name: node, type: u32}
      - {name: zone, type: string}
      - {name: reason, type: string}
  -
    name: lock
    doc: Contended acquisitions of one zone's lock.
    attributes:
      - {name: pad, type: pad}
      - {name: node, type: u32}
      - {name: zone, type: string}
      - {name: list-waits, type: u64, doc: In refills and flushes of per-CPU lists.}
      - {name: list-ns, type: u64}
      - {name: direct-waits, type: u64, doc: All others.}
      - {name: direct-ns, type: u64}
      - {name: histogram, type: u64, multi-attr: true}
  -
    name: compaction
    doc: A run is one task's compaction of one zone. A scan covers part of a block.
    attributes:
      - {name: pad, type: pad}
      - {name: runs, type: u64}
      - {name: dropped-runs, type: u64, doc: "Not followed, for lack of room."}
      - {name: first-visits, type: u64, doc: A run's first scan of a block.}
      - {name: continuations, type: u64, doc: Scans that went on from an earlier one.}
      - {name: rescans, type: u64, doc: Scans of pages that the same run had scanned.}
      - {name: rescanned-pages, type: u64}
      - {name: revisits, type: u64, doc: First visits to a block of an earlier run.}
      - {name: aborted, type: u64, doc: Scans that covered nothing.}
      - {name: outside, type: u64, doc: Scans that belong to no run being followed.}
      - {name: scanned-pages, type: u64}
      - {name: histogram, type: u64, multi-attr: true, doc: Of stalls.}
  -
    name: sufferer
    doc: A thread whose allocations waited for compaction.
    attributes:
      - {name: pad, type: pad}
      - {name: pid, type: u32, doc: "Of its process, in the initial namespace."}
      - {name: name, type: string}
      - {name: stalls, type: u32}
      - {name: total-ns, type: u64}
      - {name: longest-ns, type: u64}
  -
    name: stalls
    doc: Of one kind; with a role, those of one cgroup or process, or the longest one.
    attributes:
      - {name: pad, type: pad}
      - {name: kind, type: u32, enum: stall-kind}
      - {name: count, type: u32}
      - {name: order, type: u32, doc: The highest that was asked for.}
      - {name: total-ns, type: u64}
      - {name: longest-ns, type: u64}
      - {name: histogram, type: binary, doc: One u64 for each bucket. Only in the head.}
      - {name: role, type: u32, enum: sufferer-role}
      - {name: cgroup, type: u64, doc: "Its id, or 0 for the root."}
      - {name: pid, type: u32, doc: In the initial namespace.}
      - name: name
        type: string
        doc: A process's, or a cgroup's path. A path without its first slash lacks its start.
      - {name: end-ns, type: u64, doc: When the longest one ended.}
  -
    name: distance
    attributes:
      - {name: node, type: u32}
      - {name: zone, type: string}
      - {name: pages, type: s32, doc: The fewest free ones above the min watermark.}
  -
    name: history
    doc: |
      The first message is the head: the present time in end-ns, and totals for each kind
      of stall that this kernel shows. One follows for each minute, and after that one for
      each of its sufferers. Times count from 1970, by the clock as it is set now.
    attributes:
      - {name: pad, type: pad}
      - {name: minute, type: u64, doc: "Its number, from 1."}
      - {name: start-ns, type: u64}
      - {name: end-ns, type: u64}
      - {name: log-clock-ns, type: u64, doc: The time of the kernel's log at start-ns.}
      - {name: stalls, type: nest, nested-attributes: stalls, multi-attr: true}
      - {name: sufferer, type: nest, nested-attributes: stalls}
      - {name: untimed, type: u64, doc: Stalls whose length is not known.}
      - {name: lock-waits, type: u64}
      - {name: lock-wait-ns, type: u64}
      - {name: changes, type: u64, doc: A bit for each event-type.}
      - {name: kills, type: u32}
      - {name: huge-blocks, type: u32, doc: The fewest that were free.}
      - {name: distance, type: nest, nested-attributes: distance, multi-attr: true}
  -
    name: repeat
    doc: A block that was scanned more than once.
    attributes:
      - {name: pad, type: pad}
      - {name: pfn, type: u64}
      - {name: rescans, type: u32}
      - {name: revisits, type: u32}
  -
    name: plan
    doc: How to clear pages of PMD size, or gigantic ones.
    attributes:
      - {name: pad, type: pad}
      - {name: gigantic, type: flag}
      - {name: method, type: u32, enum: clear-method}
      - {name: extent, type: u32, doc: Bytes between scheduling points.}
      - {name: clear-ns, type: u64, doc: For the whole buffer.}
      - {name: use-ns, type: u64, doc: To write all of each page after its clear.}
  -
    name: plan-request
    doc: What a request may put in a plan.
    subset-of: plan
    attributes: [{name: gigantic}, {name: method}, {name: extent}]
  -
    name: blocks
    doc: Consecutive pageblocks of one zone.
    attributes:
      - {name: pad, type: pad}
      - {name: node, type: u32}
      - {name: zone, type: string}
      - {name: order, type: u32}
      - {name: high-watermark, type: u64}
      - {name: pfn, type: u64, doc: Of the first.}
      - name: records
        type: binary
        doc: Three u32 for each block; its block-kind, free pages and movable pages.
      - name: cache
        type: binary
        doc: One u32 for each block; how many of its movable pages are clean page cache.
  -
    name: audit
    doc: |
      What the kernel's next drain would come to a CPU for, where the feature audit is
      on. The counts run from the loading of the module, while their hook is attached.
    attributes:
      - {name: pad, type: pad}
      - {name: cpu, type: u32}
      - {name: batched-folios, type: u32, doc: In the batches that feed the LRU lists.}
      - {name: mlock-batch, type: flag}
      - {name: buffer-heads, type: flag}
      - {name: counters, type: flag, doc: It has changes of vmstat to pass on.}
      - {name: drain-queued, type: flag, doc: A drain has been queued and not started.}
      - {name: sent, type: u64, multi-attr: true, doc: One for each noise-kind.}
      - {name: sent-by-mm, type: u64, doc: Memory management's share of those.}
      - {name: gave-way, type: u64}
      - {name: gave-up, type: u64, doc: Those of them that ended before the work had run.}
  -
    name: noise
    doc: What one process sent to one CPU.
    attributes:
      - {name: pad, type: pad}
      - {name: cpu, type: u32}
      - {name: kind, type: u32, enum: noise-kind}
      - {name: function, type: string}
      - {name: by-mm, type: flag}
      - {name: pid, type: u32, doc: "In the initial namespace; missing if not known."}
      - {name: name, type: string}
      - {name: count, type: u64}
      - {name: waiting-ms, type: u32, doc: "For work that has not started, in place of count."}
      - {name: overflow, type: flag, doc: Only a count of what found no room.}
  -
    name: slab
    attributes:
      - {name: name, type: string}
      - {name: pages, type: u32}
  -
    name: range
    doc: Aligned memory of one zone, of the size of a gigantic page.
    attributes:
      - {name: pad, type: pad}
      - {name: node, type: u32}
      - {name: zone, type: string}
      - {name: pfn, type: u64}
      - {name: pages, type: u64, multi-attr: true, doc: One for each page-use.}
      - {name: pinned-pfn, type: u64, multi-attr: true, doc: The first few.}
      - {name: slab, type: nest, nested-attributes: slab, multi-attr: true,
         doc: "The first few caches, where the kernel has BTF."}
  -
    name: pool
    attributes:
      - {name: node, type: u32}
      - {name: order, type: u32}
      - {name: zeroed, type: u32, doc: Free pages that a fault need not clear.}
  -
    name: owner
    doc: The last four are for the kind held, and the first three of those are ids.
    attributes:
      - {name: pad, type: pad}
      - {name: id, type: u32}
      - {name: kind, type: u32, enum: owner-kind}
      - {name: pages, type: u64}
      - {name: name, type: string, doc: "Of the cache, caller, device or variable."}
      - {name: module, type: string, doc: "For a page-pool, the device's driver."}
      - {name: cgroup, type: u32, doc: The inode number of the one that is charged.}
      - {name: searched, type: u32, doc: What the census took the pages for.}
      - {name: holder, type: u32, doc: The last object on the way to them.}
      - {name: points-at, type: u32, doc: A module that this object points into.}
      - {name: leaked, type: flag, doc: Nothing points at this object.}
  -
    name: site
    doc: One stack and process whose sampled pages are still in use.
    attributes:
      - {name: function, type: string, multi-attr: true,
         doc: "From the allocator out, up to the first in a module; empty if it has gone."}
      - {name: module, type: string, doc: Of the last function.}
      - {name: process, type: string, doc: Missing for an interrupt.}
      - {name: samples, type: u32}
      - {name: nameless, type: u32, doc: Those of them on pages of that kind.}
  -
    name: pagetune
    doc: Requests, and the replies that have no set of their own.
    attributes:
      - {name: pad, type: pad}
      - {name: force, type: flag, doc: Permit interrupting isolated CPUs.}
      - {name: dry-run, type: flag, doc: Check the request and change nothing.}
      - {name: allow-large, type: flag}
      - {name: rule, type: nest, nested-attributes: rule, multi-attr: true}
      - {name: replace, type: flag, doc: Start from no overrides and no bypass.}
      - {name: bypass-cpus, type: string, doc: The whole set; may be empty.}
      - {name: bypass-on, type: string}
      - {name: bypass-off, type: string}
      - {name: duration-ms, type: u32, doc: The rules' values revert after this.}
      - name: temporary
        type: flag
        doc: |
          Apply on top of the lasting settings, in place of earlier temporary
          ones, until this socket closes or sends release.
      - {name: skipped, type: nest, nested-attributes: skip, multi-attr: true}
      - {name: target, type: nest, nested-attributes: target}
      - {name: freed-pages, type: u64}
      - {name: enabled, type: u32}
      - {name: isolated-cpus, type: string, doc: Named by the administrator.}
      - {name: partition-cpus, type: string, doc: In isolated cpuset partitions.}
      - {name: pageset, type: nest, nested-attributes: pageset}
      - {name: name, type: string}
      - {name: keep, type: flag}
      - {name: lock, type: nest, nested-attributes: lock}
      - {name: compaction, type: nest, nested-attributes: compaction}
      - {name: sufferer, type: nest, nested-attributes: sufferer}
      - {name: repeat, type: nest, nested-attributes: repeat}
      - {name: cpus, type: string}
      - {name: order, type: u32}
      - {name: outstanding, type: u32}
      - {name: rounds, type: u32}
      - {name: pages, type: u64}
      - {name: nanoseconds, type: u64}
      - {name: trips, type: u64, doc: To the zone lock.}
      - {name: mode, type: u32, enum: clear-mode}
      - {name: plan, type: nest, nested-attributes: plan, multi-attr: true}
      - {name: calibrated, type: flag}
      - {name: clears-twice, type: flag, doc: The stock kernel clears each THP twice.}
      - {name: has-clzero, type: flag}
      - {name: cleared, type: u64}
      - {name: skipped-clears, type: u64}
      - {name: left-to-kernel, type: u64}
      - {name: buffer-size, type: u32}
      - {name: blocks, type: nest, nested-attributes: blocks}
      - {name: pfn, type: u64}
      - {name: upcoming, type: u64, multi-attr: true}
      - {name: outcome, type: u32, enum: outcome}
      - name: assume-partitions
        type: string
        doc: In a dry run, judge noise as if isolated-set had been given these.
      - {name: hook, type: nest, nested-attributes: hook}
      - {name: lease, type: nest, nested-attributes: lease, multi-attr: true}
      - {name: give-way, type: u32}
      - {name: audit, type: nest, nested-attributes: audit}
      - {name: noise, type: nest, nested-attributes: noise}
      - {name: node, type: u32}
      - {name: bytes, type: u64}
      - {name: more, type: flag}
      - {name: settle, type: flag}
      - {name: range, type: nest, nested-attributes: range}
      - {name: pool, type: nest, nested-attributes: pool}
      - {name: spared-bytes, type: u64, doc: That faults found zeroed.}
      - {name: pool-frees, type: u64, doc: Pages that went back to a pool.}
      - {name: zeroing, type: flag, doc: Faults skip what pool-zero has written.}
      - {name: keep-zeroing, type: flag}
      - {name: pins, type: flag}
      - {name: search, type: flag}
      - name: pin-records
        type: binary
        doc: |
          Three u16 for each owner in each block; the block's number counted from pfn,
          the owner's id, and its pages there. The id 0 is for all past the 31st.
      - {name: percent, type: u32}
      - {name: pass, type: u32}
      - {name: period, type: u32, doc: "One page in so many is searched for, or one block read."}
      - {name: owner, type: nest, nested-attributes: owner}
      - {name: site, type: nest, nested-attributes: site}
      - {name: minute, type: u64}
      - {name: history, type: nest, nested-attributes: history}
  -
    name: event
    attributes:
      - {name: pad, type: pad}
      - {name: type, type: u32, enum: event-type}
      - {name: source, type: u32, enum: source}
      - {name: nodes, type: string}
      - {name: zones, type: string}
      - {name: cpus, type: string}
      - {name: local, type: flag}
      - {name: batch, type: u32}
      - {name: high, type: u32}
      - {name: auto-batch, type: flag}
      - {name: auto-high, type: flag}
      - {name: duration-ms, type: u32}
      - {name: temporary, type: flag}
      - name: value
        type: u64
        doc: |
          Pages freed by drain and guard-drain, or by a compaction that yielded; 0 or 1
          for numa-stat, hook, guard, pool-zero and pack; pagesets restored; blocks that
          compact had won; kills averted; whether the shield gives way; the order of a
          page that joined a pool.
      - name: name
        type: string
        doc: The hook; the mode of hugeclear; what yielded, override or compact.

operations:
  list:
    -
      name: feature-get
      doc: Unprivileged. Every feature, and why it is off.
      attribute-set: feature
      dump:
        reply:
          attributes: [name, available, reason]
    -
      name: state-get
      doc: Unprivileged. What does not belong to one zone.
      attribute-set: state
      do:
        reply:
          attributes: [isolated-cpus, bypass-cpus, partition-cpus, temporary, hook,
                       generation, shield-cpus, give-way]
    -
      name: zone-get
      doc: Unprivileged. Every populated zone.
      attribute-set: zone
      dump:
        reply:
          attributes: [node, name, managed-pages, free-pages, low-watermark,
                       kernel-batch, kernel-high, kernel-high-max, overwrites,
                       allow-large, min-watermark, high-watermark, held-pages]
    -
      name: pageset-get
      doc: |
        Unprivileged. The pagesets of online CPUs, and of offline CPUs that have
        an override or bypass.
      attribute-set: pagetune
      dump:
        reply:
          attributes: [pageset]
    -
      name: settings-set
      doc: Changes overrides and bypass, whole or not at all.
      attribute-set: pagetune
      do:
        request: &settings
          attributes: [force, dry-run, assume-partitions, allow-large, rule, replace,
                       bypass-cpus, bypass-on, bypass-off, duration-ms, temporary]
        reply:
          attributes: [skipped]
    -
      name: settings-preview
      doc: |
        Takes a settings-set request, and dumps the pagesets as they would be
        after it. Changes nothing.
      attribute-set: pagetune
      dump:
        request: *settings
        reply:
          attributes: [pageset]
    -
      name: recalc
      doc: The kernel recomputes its limits. Overrides stay.
      attribute-set: pagetune
      do:
        request:
          attributes: [dry-run]
    -
      name: drain
      doc: Empties the target's lists. A dry run reports what they hold.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, target]
        reply:
          attributes: [freed-pages]
    -
      name: numa-stat-get
      doc: Unprivileged. The value of vm.numa_stat.
      attribute-set: pagetune
      do:
        reply:
          attributes: [enabled]
    -
      name: numa-stat-set
      doc: Noisy. Turning the counters off erases them.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, enabled, temporary]
    -
      name: isolated-set
      doc: Names isolated CPUs that the kernel does not report to modules.
      attribute-set: pagetune
      do:
        request:
          attributes: [dry-run, isolated-cpus, partition-cpus]
    -
      name: release
      doc: Ends this socket's temporary state now, as closing it would.
      attribute-set: pagetune
      do:
        request:
          attributes: [dry-run]
    -
      name: event
      doc: One change, whichever front end made it.
      attribute-set: event
      mcgrp: monitor
      event:
        attributes: [type, source, nodes, zones, cpus, local, batch, high,
                     auto-batch, auto-high, duration-ms, temporary, value, name]
    -
      name: hook-set
      doc: |
        Keeps a hook attached or, without keep, stops keeping it. Noisy. A temporary
        request never detaches a hook that is kept. To stop keeping hugeclear also turns
        zeroing off, unless keep-zeroing is given.
      attribute-set: pagetune
      do:
        request: &hook
          attributes: [force, dry-run, assume-partitions, name, keep, temporary,
                       keep-zeroing]
    -
      name: stat-start
      doc: |
        Counts from zero until this socket closes or sends release. Noisy unless
        the stat hook is attached.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions]
    -
      name: stat-get
      doc: This socket's counts so far, one nest in each message.
      attribute-set: pagetune
      dump:
        reply:
          attributes: [lock, compaction, sufferer, repeat]
    -
      name: bench
      doc: |
        On all of cpus at once, for so many rounds, allocates outstanding blocks
        of an order and frees them. The reply sums over the CPUs.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, cpus, order, outstanding,
                       rounds]
        reply:
          attributes: [pages, nanoseconds, trips]
    -
      name: hugeclear-get
      doc: Unprivileged. The mode, auto's plans, and counts of huge pages.
      attribute-set: pagetune
      do:
        reply:
          attributes: [mode, plan, calibrated, clears-twice, has-clzero, cleared,
                       skipped-clears, left-to-kernel, spared-bytes, pool-frees, zeroing]
    -
      name: hugeclear-set
      doc: |
        Sets the mode, auto's two plans (the gigantic one last), or both. With
        replace and no plan, the default plans return.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, replace, mode, plan, temporary]
    -
      name: hugeclear-time
      doc: Times each plan on the calling CPU. Noisy.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, plan, buffer-size]
        reply:
          attributes: [plan]
    -
      name: block-get
      doc: What each pageblock of the target's zones holds, or one in every period.
      attribute-set: pagetune
      dump:
        request:
          attributes: [target, period]
        reply:
          attributes: [blocks]
    -
      name: evacuate
      doc: |
        Empties the block at pfn. Pages are kept from moving into blocks named as
        upcoming, in this request or an earlier one. What is won is held until this
        socket closes or sends release, or memory starts to go offline. If memory runs
        short, or no such request comes for 10 s, it goes back, and the next request
        does nothing but say given-back. Noisy, unless every isolated CPU is shielded
        and gives way. Then the caller must spare the pages that their tasks map.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, pfn, upcoming]
        reply:
          attributes: [outcome]
    -
      name: hook-preview
      doc: Takes a hook-set request, and gives the hook as it would be after it.
      attribute-set: pagetune
      do:
        request: *hook
        reply:
          attributes: [hook]
    -
      name: lease-get
      doc: |
        The temporary state that sockets hold, of the kinds settings, numa-stat,
        hugeclear, hooks, stat, compact, guard, noise, census, trace and pack.
      attribute-set: pagetune
      do:
        reply:
          attributes: [lease]
    -
      name: lease-revoke
      doc: |
        Ends all temporary state of the socket that holds the named lease. That
        socket's privileged requests then fail with EOWNERDEAD.
      attribute-set: pagetune
      do:
        request:
          attributes: [dry-run, name]
    -
      name: guard-get
      doc: Unprivileged. Whether the guard is on, and what it has done.
      attribute-set: guard
      do:
        reply:
          attributes: [enabled, drains, returned-pages, kills-averted, rescues]
    -
      name: guard-set
      doc: Switches the draining of lists in zones that are short of memory.
      attribute-set: pagetune
      do:
        request:
          attributes: [dry-run, enabled, temporary]
    -
      name: shield-set
      doc: |
        Sets the whole list of shielded CPUs, whether they give way, or both. Noisy
        unless the shield hook is attached. With force, each new CPU is interrupted
        once, so that it need not wait for its task to enter the kernel.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, cpus, give-way]
    -
      name: audit-get
      doc: Unprivileged. Each of cpus that is online; by default the isolated ones.
      attribute-set: pagetune
      dump:
        request:
          attributes: [cpus]
        reply:
          attributes: [audit]
    -
      name: noise-start
      doc: |
        Records from nothing what is sent to cpus, until this socket closes or sends
        release. Noisy unless the noise hook is attached.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, cpus]
    -
      name: noise-get
      doc: This socket's records so far, then the work that is waiting on those CPUs.
      attribute-set: pagetune
      dump:
        reply:
          attributes: [noise]
    -
      name: pool-get
      doc: Each pool of huge pages that has free ones.
      attribute-set: pagetune
      dump:
        reply:
          attributes: [pool]
    -
      name: pool-zero
      doc: |
        Zeroes up to 256 MiB of one pool's free pages, in the caller, and says if there
        may be more. With keep it first turns zeroing on, as pool-zero-set does.
        Without, it fails with ESTALE while zeroing is off.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, node, order, keep]
        reply:
          attributes: [bytes, more]
    -
      name: range-get
      doc: |
        What each range of an order holds, in the target's zones. A page in a CPU's
        batch can look pinned. With settle those are drained first, which is noisy.
      attribute-set: pagetune
      dump:
        request:
          attributes: [force, target, order, settle]
        reply:
          attributes: [range]
    -
      name: pool-grow
      doc: |
        Writes pages to the nr_hugepages of pfn's node, and has the kernel take its one
        new gigantic page from the range at pfn. Nothing moves if that is seen to be
        blocked, or the node has that many. Asking for more than one new page gives one,
        and busy. Noisy.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, pfn, order, pages]
        reply:
          attributes: [outcome]
    -
      name: pool-zero-set
      doc: |
        Switches zeroing, and writes no page. On attaches the hugeclear hook and extends
        it, which is noisy the first time. After off, every page counts as dirty again.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, enabled]
    -
      name: census-step
      doc: |
        Does a bounded part of this socket's census, and says if there is more. With
        replace it starts one, which may give pins, and go on to a search. bytes is how
        much the search has read, and nanoseconds how long the trace hook has been
        attached. Off while the kernel is locked down for confidentiality.
      attribute-set: pagetune
      do:
        request:
          attributes: [replace, pins, search]
        reply:
          attributes: [more, percent, pass, period, bytes, nanoseconds, pfn, order,
                       pin-records]
    -
      name: census-get
      doc: This socket's complete census, one nest in each message.
      attribute-set: pagetune
      dump:
        reply:
          attributes: [owner, site]
    -
      name: trace-start
      doc: |
        Has the trace hook attached until this socket closes or sends release. Noisy
        unless it is attached already. A census gives its samples.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions]
    -
      name: pack-get
      doc: Unprivileged. Whether packing is on, and what it has done.
      attribute-set: pack
      do:
        reply:
          attributes: [enabled, moved-pages, dropped-pages, blocks, fallbacks, fell-behind,
                       backoffs]
    -
      name: pack-set
      doc: |
        Switches the steering of the kernel's new pages into blocks that are pinned
        already. Turning it on is noisy unless the pack hook is attached.
      attribute-set: pagetune
      do:
        request:
          attributes: [force, dry-run, assume-partitions, enabled, temporary]
    -
      name: history-get
      doc: |
        Unprivileged. The history from the given minute on, and always the open one. It
        has no sufferers. It fails with ENODATA while the stat hook is not attached.
      attribute-set: pagetune
      dump:
        request:
          attributes: [minute]
        reply:
          attributes: [history]
    -
      name: sufferer-get
      doc: The same, with the sufferers.
      attribute-set: pagetune
      dump:
        request:
          attributes: [minute]
        reply:
          attributes: [history]

mcast-groups:
  list:
    -
      name: monitor
