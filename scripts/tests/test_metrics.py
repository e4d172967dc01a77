# SPDX-License-Identifier: GPL-2.0-only
"""Metrics and alert rules, against Prometheus's own programs."""

import contextlib
import functools
import json
import math
import re
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from testbed import guest, matrix, userland
from testbed.host import BUILD, ROOT, run

PAGETUNE = BUILD / "pagetune"
RULES = ROOT / "scripts/packaging/prometheus"
# Each dd reclaims at its limit, and is killed there.
STALL_TWICE = """set -e
insmod /pagetune.ko
pagetune profile apply /observe.toml >/dev/null
cd /sys/fs/cgroup
echo +memory >cgroup.subtree_control
mkdir api.service
echo 8M >api.service/memory.max
for _ in 1 2; do
    sh -c 'echo 0 >api.service/cgroup.procs
           exec dd if=/dev/zero of=/dev/null bs=16M' 2>/dev/null || true
    echo == reading
    pagetune metrics --per-cpu --profile /observe.toml
done 2>/dev/null
"""


def program(package, name):
    return userland.fetch("amd64", package, alone=True) / "usr/bin" / name


@functools.cache
def real_metrics():
    """Two readings from a guest that has the module, a profile and stalls."""
    kernel = matrix.KERNELS["6.12"]
    machine = matrix.Machine(cpus=2, nodes=1, memory="512M", bare_metal=True,
                             take_turns=True, expect_oom=True)
    files = {"/observe.toml": ROOT / "Documentation/profiles/observe.toml"}
    with tempfile.TemporaryFile() as output:
        status = guest.run(kernel, machine, STALL_TWICE, files, 300, output)
        output.seek(0)
        text = output.read().decode()
    assert status == 0, text
    return text.split("== reading\n")[1:]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def fetch(port, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        try:
            with opener.open(f"http://127.0.0.1:{port}{path}") as answer:
                return answer.read().decode()
        except urllib.error.HTTPError as error:
            if error.code != 503:
                raise
        except OSError:
            pass
        time.sleep(0.1)
    raise TimeoutError(f"nothing answers at {path}")


@contextlib.contextmanager
def serving(name, *arguments):
    port = free_port()
    with subprocess.Popen([program(name, name), *arguments,
                           f"--web.listen-address=127.0.0.1:{port}"],
                          stderr=subprocess.DEVNULL) as server:
        try:
            yield port
        finally:
            server.kill()


def node_exporter(folder):
    return serving("prometheus-node-exporter", "--collector.disable-defaults",
                   "--collector.textfile",
                   f"--collector.textfile.directory={folder}")


def query(port, expression):
    path = "/api/v1/query?" + urllib.parse.urlencode({"query": expression})
    return [float(series["value"][1]) for series in
            json.loads(fetch(port, path))["data"]["result"]]


def await_scrape(port, text):
    """Until Prometheus has the count of stalls that is in the text."""
    series = 'pagetune_stall_seconds_count{kind="limit"}'
    count = float(text.partition(f"\n{series} ")[2].split()[0])
    for _ in range(600):
        if query(port, series) == [count]:
            return
        time.sleep(0.1)
    raise TimeoutError("Prometheus did not scrape")


class Metrics(unittest.TestCase):
    def test_promtool_accepts_the_metrics(self):
        text = real_metrics()[-1]
        self.assertIn('cpu="0"', text)
        subprocess.run([program("prometheus", "promtool"), "check", "metrics"],
                       input=text, text=True, check=True)

    def test_the_alerts_fire_on_metrics_that_exist(self):
        run(program("prometheus", "promtool"), "test", "rules",
            RULES / "alerts_test.yml")
        text = real_metrics()[-1]
        for name in re.findall(r"pagetune_\w+",
                               (RULES / "alerts.yml").read_text()):
            self.assertRegex(text, f"\n{name}[{{ ]")

    def test_node_exporter_serves_the_file(self):
        with tempfile.TemporaryDirectory() as folder:
            run(PAGETUNE, "metrics", "--output", f"{folder}/pagetune.prom")
            with node_exporter(folder) as port:
                text = fetch(port, "/metrics")
        self.assertIn("node_textfile_scrape_error 0", text)
        self.assertRegex(
            text, 'node_textfile_mtime_seconds{file="(.*/)?pagetune.prom"}')
        self.assertIn('pagetune_zone_cached_bytes{node="0"', text)

    def test_each_query_of_the_dashboard_has_an_answer(self):
        panels = json.loads((RULES / "dashboard.json").read_text())["panels"]
        with contextlib.ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            exporter = stack.enter_context(node_exporter(folder))
            (folder / "config.yml").write_text(json.dumps({"scrape_configs": [
                {"job_name": "node", "scrape_interval": "1s",
                 "static_configs": [{"targets": [f"127.0.0.1:{exporter}"]}]}
            ]}))
            port = stack.enter_context(serving(
                "prometheus", f"--config.file={folder}/config.yml",
                f"--storage.tsdb.path={folder}/data"))
            for text in real_metrics():
                (folder / "next").write_text(text)
                (folder / "next").rename(folder / "pagetune.prom")
                await_scrape(port, text)
            for target in (each for panel in panels
                           for each in panel["targets"]):
                values = query(port, target["expr"].replace("$instance", ".+"))
                self.assertTrue(any(map(math.isfinite, values)), target)
