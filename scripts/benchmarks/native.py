# SPDX-License-Identifier: GPL-2.0-only
"""The command and the clearing routines, timed on this machine itself."""
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from testbed.host import BUILD, ROOT, Failure, run
from testbed.zoneinfo import made_up_zoneinfo

Command = list[str | Path]
PAGETUNE = BUILD / "pagetune"
AWK_SUM = '$1 == "count:" { sum += $2 } END { print sum }'
PAIRS = 201
FOUND_TROUBLE = 3
CHATTER = ["kernel: [804417.200010] eth0: port {} entered forwarding state",
           "sshd[{}]: Accepted publickey for backup from 192.0.2.7 port 50122",
           "systemd[1]: Started Session {} of user backup.",
           "kernel: [804417.200028] audit: type=1400 pid={} operation=open",
           "cron[{}]: (root) CMD (command -v rotate >/dev/null && rotate)"]


def milliseconds(command: Command) -> float:
    program = shutil.which(command[0])
    start = time.perf_counter()
    # Into /dev/null, grep would stop at its first match.
    done = subprocess.run(command, executable=program, stdout=subprocess.PIPE)
    if done.returncode not in (0, FOUND_TROUBLE):
        raise Failure(f"{command[0]} exited with {done.returncode}")
    return 1000 * (time.perf_counter() - start)


def compare(case: str, ours: Command, other: Command,
            runs: int = PAIRS) -> str:
    """Speed is taken within each pair of runs, since a host's pace drifts."""
    pairs = [(milliseconds(ours), milliseconds(other)) for _ in range(runs)]
    our_time, other_time = map(statistics.median, zip(*pairs))
    speed = statistics.median(second / first for first, second in pairs)
    peak = int(subprocess.run(["/usr/bin/time", "-f", "\n%M", *ours],
                              capture_output=True).stderr.split()[-1])
    return (f"{case:<21}{our_time:7.2f}   {other[0]:<8}{other_time:7.2f}"
            f" {speed:5.2f}x {peak / 1024:9.1f}")


def show_speed() -> Iterable[str]:
    yield "show                      ms   against      ms  speed  peak MiB"
    path = BUILD / "bench-zoneinfo"
    for nodes in 16, 160:
        path.write_text(made_up_zoneinfo(nodes, 1024))
        yield compare(f"1024 CPUs, {nodes:3} nodes",
                      [PAGETUNE, "show", "--from", path],
                      ["awk", AWK_SUM, path])


def explain_speed() -> Iterable[str]:
    yield "explain, 1 GiB            ms   against      ms  speed  peak MiB"
    path = BUILD / "bench-log"
    report = next(ROOT.glob("tools/tests/evidence/03-*")).read_bytes()
    chatter = "".join(
        f"Mar  3 04:{n % 60:02}:{n * 7 % 60:02} alder {CHATTER[n % 5]}\n"
        .format(n * 7919 % 65536) for n in range(20000)).encode()
    for reports in 1000, 10000:
        gap = chatter[:chatter.rfind(b"\n", 0, 2**30 // reports - len(report))]
        with path.open("wb") as log:
            log.writelines([gap, b"\n", report] * reports)
        yield compare(f"{reports} reports", [PAGETUNE, "explain", path],
                      ["grep", "-c", "page allocation failure", path], 7)
    path.unlink()


def who_speed() -> Iterable[str]:
    """The cgroups are folders of plain files, put in place of the machine's
    own in a mount namespace. So nothing on this machine changes."""
    yield "who                       ms   against      ms  speed  peak MiB"
    for processes in 1000, 10000:
        with tempfile.TemporaryDirectory(dir=BUILD) as cgroups:
            for n in range(processes // 5):
                folder = Path(cgroups, f"{n % 40}.slice", f"{n}.service")
                folder.mkdir(parents=True)
                for each in folder, folder.parent:
                    (each / "memory.current").write_text(f"{n << 20}\n")
            sleepers = [subprocess.Popen(["sleep", "600"])
                        for _ in range(processes)]
            try:
                yield compare(
                    f"{processes} processes",
                    ["unshare", "--map-root-user", "--mount", "sh", "-c",
                     'mount --bind "$1" /sys/fs/cgroup && exec "$0" who',
                     PAGETUNE, cgroups], ["ps", "-eo", "rss,comm"], 7)
            finally:
                for sleeper in sleepers:
                    sleeper.kill()
                    sleeper.wait()


def routines_speed() -> Iterable[str]:
    report = BUILD / "benchmarks.json"
    run(BUILD / "benchmarks", "--benchmark_repetitions=9",
        "--benchmark_enable_random_interleaving", f"--benchmark_out={report}")
    medians = {entry["run_name"].split("/iterations")[0]: entry
               for entry in json.loads(report.read_text())["benchmarks"]
               if entry.get("aggregate_name") == "median"}
    yield f"plan for 1 TiB: {medians.pop('plan_1TiB')['real_time']:.0f} ms"
    yield ("case/method              clear us    use us"
           "  clear vs 6.12  vs 7.3  total vs 6.12")
    for name, entry in sorted(medians.items()):
        old, new = (medians[f"{name.split('/')[0]}/{stock}"]
                    for stock in ("6.12", "7.3"))
        clear, use = entry["clear_us"], entry["use_us"]
        yield (f"{name:<24}{clear:9.0f}{use:10.0f}"
               f"{old['clear_us'] / clear:14.2f}x"
               f"{new['clear_us'] / clear:7.2f}x"
               f"{(old['clear_us'] + old['use_us']) / (clear + use):14.2f}x")
