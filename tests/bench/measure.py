"""Times commands, and prints tables."""
import functools
import os
import resource
import subprocess
import tempfile
import time
from collections import namedtuple

from tests.support.run import PROGRAM

CORES = len(os.sched_getaffinity(0))
TIMED_OUT = 124
FEWEST_ROUNDS, MOST_ROUNDS, ROUNDS_SECONDS = 2, 20, 40

Run = namedtuple("Run", "seconds cpu_seconds mebibytes code")


def _children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _timed(words, **options):
    cpu_start, start = _children_cpu_seconds(), time.perf_counter()
    code = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options).returncode
    return Run(time.perf_counter() - start, _children_cpu_seconds() - cpu_start, None, code)


def _wrapped(*command, stdin=os.devnull, env=None, most_seconds=300):
    """GNU time measures memory, since a child of this process would start with its peak."""
    with tempfile.NamedTemporaryFile("r") as peak, open(stdin, "rb") as source:
        result = _timed(["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, "timeout", str(most_seconds),
                         *map(str, command)], stdin=source, env={**os.environ, **(env or {})})
        return result._replace(mebibytes=int(peak.read()) / 1024)


def _less(whole, part):
    return whole._replace(seconds=whole.seconds - part.seconds, cpu_seconds=whole.cpu_seconds - part.cpu_seconds)


@functools.cache
def _wrappers():
    wrapped, bare = zip(*((_wrapped("/bin/true"), _timed(["/bin/true"])) for _ in range(100)))
    return _less(min(wrapped), min(bare))


def run(*command, **options):
    """One run, less what time and timeout take themselves, which would pull every ratio of short runs towards 1."""
    return _less(_wrapped(*command, **options), _wrappers())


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


def check(path, *words):
    return command(*PROGRAM, "check", path, "--target", "h100:580", *words, codes=(0, 1))


def seconds(result):
    return f"{'over ' if result.code == TIMED_OUT else ''}{result.seconds:.{3 if result.seconds < 1 else 2}f} s"


def time_and_memory(result):
    return f"{seconds(result)}, {result.mebibytes:,.0f} MiB"


def print_table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
