"""Colour, fitted columns and the progress bar are for a terminal, and only for one."""
import fcntl
import os
import pty
import re
import struct
import subprocess
import termios
import time

import pytest

from tests.support.build import tar
from tests.support.run import PROGRAM, cuvet
from tests.support.samples import HOSTILE_NAME, demo_wheel, gpu_wheel

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
CHECK = ["--target", "jetson-orin-nano:6.2"]


def on_terminal(*words, columns=80, env=None, feed=None):
    """What the program shows on a terminal of that width. feed(pipe) supplies its standard input."""
    screen, program_side = pty.openpty()
    fcntl.ioctl(program_side, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    process = subprocess.Popen(PROGRAM + list(map(str, words)), stdin=subprocess.PIPE, stdout=program_side,
                               stderr=program_side, env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})})
    os.close(program_side)
    if feed:
        feed(process.stdin)
    process.stdin.close()
    shown = b""
    try:
        while block := os.read(screen, 65536):
            shown += block
    except OSError:
        pass
    os.close(screen)
    assert process.wait() in (0, 1)
    return shown.decode().replace("\r\n", "\n")


def test_a_failure_is_red_on_a_terminal_only():
    words = ["check", demo_wheel(), *CHECK]
    assert "\x1b[1;31mFAIL\x1b[0m" in on_terminal(*words)
    assert "\x1b" not in on_terminal(*words, env={"NO_COLOR": "1"})
    assert "\x1b" not in on_terminal(*words, env={"TERM": "dumb"})
    assert "\x1b" not in cuvet(*words, code=1).out


@pytest.mark.parametrize("columns", [60, 80, 120])
@pytest.mark.parametrize("command", ["scan", "check", "diff"])
def test_reports_fit_the_width(command, columns):
    name = "/".join(["a_long_directory"] * 9) + "/_C.so"
    old, new = gpu_wheel("80 90", name=name), gpu_wheel("80", name=name, version="2.0")
    words = {"scan": [demo_wheel(), new], "check": [demo_wheel(), new, *CHECK], "diff": [old, new]}[command]
    lines = COLOUR.sub("", on_terminal(command, *words, columns=columns)).splitlines()
    assert len(lines) > 2
    assert [line for line in lines if len(line) > columns] == []


@pytest.mark.parametrize("command", ["scan", "check", "diff"])
def test_a_name_cannot_drive_the_terminal(command):
    old, new = gpu_wheel("80 90", name=HOSTILE_NAME), gpu_wheel("80", name=HOSTILE_NAME, version="2.0")
    words = {"scan": [new], "check": [new, "--sm", "90"], "diff": [old, new]}[command]
    shown = on_terminal(command, *words, "--verbose", columns=300, env={"NO_COLOR": "1"})
    assert "\\x1b[31m\\x0a# h.so" in shown
    assert "\x1b" not in shown


def test_a_long_scan_shows_progress_and_erases_it():
    archive = tar({f"{number}.txt": bytes(1 << 20) for number in range(12)})

    def feed_slowly(pipe):
        for start in range(0, len(archive), 1 << 20):
            pipe.write(archive[start:start + (1 << 20)])
            time.sleep(0.1)

    *bars, report = on_terminal("scan", "-", feed=feed_slowly).split("\r\x1b[K")
    assert re.search(r"[\d.]+ MB read", bars[-1])
    assert " read, " not in report
    assert cuvet("scan", "-", input=archive).err == ""
