# SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause)

name: pagetune
protocol: genetlink
doc: |
  Sees and steers the page allocator. Operations marked "unprivileged" and the
  monitor group are open to all; the rest need CAP_SYS_ADMIN in the initial
  user namespace. Lists of nodes and CPUs are text such as "0-3,8", or "all".
  A signal ends a long request with ECONNABORTED. While memory hotplug is under
  way, the unprivileged dumps of zones and pagesets fail at once with EBUSY.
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
    name: max-duration-ms
    type: const
    value: 2592000000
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
              expired, released]

attribute-sets:
  -
    name: feature
    attributes:
      - {name: name, type: string}
      - {name: available, type: flag}
      - {name: reason, type: string, doc: Why the feature is off.}
  -
    name: state
    attributes:
      - {name: isolated-cpus, type: string, doc: From every source.}
      - {name: bypass-cpus, type: string}
      - {name: partition-cpus, type: string, doc: As last given to isolated-set.}
      - {name: temporary, type: flag, doc: A socket holds temporary settings.}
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
      - {name: expires-ms, type: u32, doc: Time left of a timed override.}
      - {name: lasting-batch, type: u32, doc: The override without its timed part.}
      - {name: lasting-high, type: u32, doc: The override without its timed part.}
      - {name: bypass, type: flag}
      - {name: offline, type: flag}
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
    name: skip
    attributes:
      - {name: node, type: u32}
      - {name: zone, type: string}
      - {name: reason, type: string}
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
      - {name: target, type: nest, nested-attributes: rule}
      - {name: freed-pages, type: u64}
      - {name: enabled, type: u32}
      - {name: isolated-cpus, type: string, doc: Named by the administrator.}
      - {name: partition-cpus, type: string, doc: In isolated cpuset partitions.}
      - {name: pageset, type: nest, nested-attributes: pageset}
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
        doc: Pages freed by drain; 0 or 1 for numa-stat; pagesets restored.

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
          attributes: [isolated-cpus, bypass-cpus, partition-cpus, temporary]
    -
      name: zone-get
      doc: Unprivileged. Every populated zone.
      attribute-set: zone
      dump:
        reply:
          attributes: [node, name, managed-pages, free-pages, low-watermark,
                       kernel-batch, kernel-high, kernel-high-max, overwrites,
                       allow-large]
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
          attributes: [force, dry-run, allow-large, rule, replace, bypass-cpus,
                       bypass-on, bypass-off, duration-ms, temporary]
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
          attributes: [force, dry-run, target]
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
          attributes: [force, dry-run, enabled]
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
                     auto-batch, auto-high, duration-ms, temporary, value]

mcast-groups:
  list:
    -
      name: monitor
