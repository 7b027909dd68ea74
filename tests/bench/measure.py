"""Times commands, and prints tables."""
import os
import subprocess
import tempfile
import time
from collections import namedtuple

from tests.support.run import PROGRAM

CORES = len(os.sched_getaffinity(0))
TIMED_OUT = 124
FEWEST_ROUNDS, MOST_ROUNDS, ROUNDS_SECONDS = 2, 20, 40

Run = namedtuple("Run", "seconds cpu_seconds mebibytes code")


def run(*command, stdin=os.devnull, env=None, most_seconds=300):
    """One run. GNU time measures memory, since a child of this process would start with its peak."""
    with tempfile.NamedTemporaryFile("r") as usage, open(stdin, "rb") as source:
        start = time.perf_counter()
        code = subprocess.run(["/usr/bin/time", "-q", "-f", "%U %S %M", "-o", usage.name, "timeout", str(most_seconds),
                               *map(str, command)], stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                              env={**os.environ, **(env or {})}).returncode
        seconds = time.perf_counter() - start
        user, system, kibibytes = usage.read().split()
    return Run(seconds, float(user) + float(system), int(kibibytes) / 1024, code)


def best(*commands, most_seconds=ROUNDS_SECONDS):
    """
    For each command, a function that runs it once: its fastest run, with the highest peak memory of any. They take
    turns, so that a slow spell of the machine falls on all of them. Each runs twice in its turn: a hypervisor takes
    back memory that has lain idle, and whoever touches it first waits for it.
    """
    rounds, start = [], time.perf_counter()
    while len(rounds) < FEWEST_ROUNDS or (len(rounds) < MOST_ROUNDS and time.perf_counter() - start < most_seconds):
        rounds.append([(command(), command()) for command in commands])
    runs_by_command = [sum(turns, ()) for turns in zip(*rounds)]
    return [min(runs)._replace(mebibytes=max(each.mebibytes for each in runs)) for runs in runs_by_command]


def command(*words, codes=(0,), **options):
    def run_once():
        result = run(*words, **options)
        assert result.code in codes, f"exit {result.code} from {words}"
        return result

    return run_once


def scan(path):
    return command(*PROGRAM, "scan", path)


def check(path):
    return command(*PROGRAM, "check", path, "--target", "h100:580", codes=(0, 1))


def seconds(result):
    return f"{'over ' if result.code == TIMED_OUT else ''}{result.seconds:.{3 if result.seconds < 1 else 2}f} s"


def time_and_memory(result):
    return f"{seconds(result)}, {result.mebibytes:,.0f} MiB"


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
