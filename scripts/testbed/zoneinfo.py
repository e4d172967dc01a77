# SPDX-License-Identifier: GPL-2.0-only
"""A made-up /proc/zoneinfo, of any size."""


def made_up_zoneinfo(nodes: int, cpus: int) -> str:
    pagesets = "".join(
        f"    cpu: {cpu}\n              count: {cpu % 1000}\n"
        "              high:  1000\n              batch: 63\n"
        "  vm stats threshold: 125\n" for cpu in range(cpus))
    return "".join(
        f"Node {node}, zone   Normal\n  pages free     4000000\n"
        "        low      20000\n        present  16777216\n"
        f"        managed  16777216\n  pagesets\n{pagesets}"
        "  node_unreclaimable:  0\n  start_pfn:           1\n"
        for node in range(nodes))
