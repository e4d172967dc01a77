# SPDX-License-Identifier: GPL-2.0-only
"""Metrics and alert rules, against Prometheus's own programs."""

import json
import re
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.request

from testbed import userland
from testbed.host import BUILD, ROOT, run

PAGETUNE = BUILD / "pagetune"
RULES = ROOT / "scripts/packaging/prometheus"


def program(package, name):
    return userland.fetch("amd64", package, alone=True) / "usr/bin" / name


def metrics_with_a_guard():
    machine = json.loads(run(PAGETUNE, "snapshot"))
    machine["guard"] = {"enabled": True, "drains": 1, "returned_pages": 1,
                        "kills_averted": 1}
    return subprocess.check_output(
        [PAGETUNE, "metrics", "--per-cpu", "--from", "/dev/stdin"],
        input=json.dumps(machine), text=True)


def scrape(port):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(300):
        try:
            with opener.open(f"http://127.0.0.1:{port}/metrics") as answer:
                return answer.read().decode()
        except OSError:
            time.sleep(0.1)
    raise TimeoutError("node_exporter did not start")


class Metrics(unittest.TestCase):
    def test_promtool_accepts_the_metrics(self):
        text = metrics_with_a_guard()
        self.assertIn('cpu="0"', text)
        subprocess.run([program("prometheus", "promtool"), "check", "metrics"],
                       input=text, text=True, check=True)

    def test_the_alerts_fire_on_metrics_that_exist(self):
        run(program("prometheus", "promtool"), "test", "rules",
            RULES / "alerts_test.yml")
        text = metrics_with_a_guard()
        for name in re.findall(r"pagetune_\w+",
                               (RULES / "alerts.yml").read_text()):
            self.assertRegex(text, f"\n{name}[{{ ]")

    def test_node_exporter_serves_the_file(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        with tempfile.TemporaryDirectory() as folder:
            run(PAGETUNE, "metrics", "--output", f"{folder}/pagetune.prom")
            name = "prometheus-node-exporter"
            with subprocess.Popen(
                    [program(name, name), "--collector.disable-defaults",
                     "--collector.textfile",
                     f"--collector.textfile.directory={folder}",
                     f"--web.listen-address=127.0.0.1:{port}"],
                    stderr=subprocess.DEVNULL) as exporter:
                try:
                    text = scrape(port)
                finally:
                    exporter.terminate()
        self.assertIn("node_textfile_scrape_error 0", text)
        self.assertRegex(
            text, 'node_textfile_mtime_seconds{file="(.*/)?pagetune.prom"}')
        self.assertIn('pagetune_zone_cached_bytes{node="0"', text)
