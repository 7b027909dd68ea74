"""The snippets of docs/install.md, the action and the manual, in the tools that they are for."""
import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import cache
from tests.support.build import extension, image, write
from tests.support.run import BUILD, ROOT
from tests.support.samples import gpu_wheel

PAGE = (ROOT / "docs" / "install.md").read_text()
MANUAL = ROOT / "scanner" / "cli" / "manual"


@pytest.fixture(autouse=True)
def cuvet_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{BUILD}:{os.environ['PATH']}")


def snippet(heading):
    return re.search(rf"### {heading}\n.*?```\w+\n(.*?)```", PAGE, re.S)[1]


def test_actionlint_accepts_the_workflow_and_knows_the_action():
    subprocess.run(["git", "init", "-q"], check=True)
    shutil.copytree(ROOT / "scanner/packaging/action", "cuvet/scanner/packaging/action")

    def lint(workflow):
        write(".github/workflows/audit.yml", workflow)
        return subprocess.run([cache.peers() / "actionlint"], capture_output=True, text=True).stdout

    assert lint(snippet("GitHub Actions")) == ""
    assert 'input "target" is not defined' in lint(snippet("GitHub Actions").replace("targets:", "target:"))


@pytest.mark.parametrize("heading", ["cibuildwheel", "GitLab CI"])
@pytest.mark.parametrize("targets, code", [("80 90", 0), ("80", 1)])
def test_the_gate_of_a_snippet(heading, targets, code):
    gpu_wheel(targets, directory="dist")
    command = re.search(r'cuvet check [^"\n]*', snippet(heading))[0].replace("{dest_dir}", "dist")
    assert subprocess.run(command, shell=True).returncode == code


def test_parallel_counts_the_images_that_fail():
    for name, targets in [("a", "87"), ("b", "80"), ("c", "90")]:
        image([{"app/_C.so": extension(units=[targets], machine="aarch64", flags=["-nostdlib"])}],
              f"images/{name}.tar", architecture="arm64")
    assert subprocess.run(snippet("Many images at once"), shell=True).returncode == 2
    assert len(list(Path("images").glob("*.html"))) == 3


def test_man_formats_the_page_without_a_warning():
    result = subprocess.run(["man", "--warnings", "-l", MANUAL / "cuvet.1"], capture_output=True, text=True)
    assert result.stderr == ""
    assert "--target TARGET" in result.stdout


COMPLETIONS = [("cuvet ch", "check"), ("cuvet check --str", "--strict"), ("cuvet scan --format cy", "cyclonedx"),
               ("cuvet check --target jetson-orin-na", "jetson-orin-nano"), ("cuvet rules stub-d", "stub-driver")]


@pytest.mark.parametrize("line, expected", COMPLETIONS)
def test_fish_completes(line, expected):
    offered = subprocess.check_output(["fish", "-Nc", f"source {MANUAL}/cuvet.fish; complete -C '{line}'"], text=True)
    assert offered.split()[0] == expected


@pytest.mark.parametrize("line, expected", COMPLETIONS)
def test_zsh_completes(line, expected):
    shutil.copy(MANUAL / "cuvet.zsh", "_cuvet")
    write(".zshrc", "fpath=($PWD $fpath); autoload compinit; compinit -uD; cuvet-() { print -r -- $@ >line; exit }\n"
                    "finish() { BUFFER=\"cuvet- $BUFFER\"; zle accept-line }; zle -N finish; bindkey '^T' finish\n"
                    "zle-line-init() { print ready }; zle -N zle-line-init\n")
    keyboard, terminal = pty.openpty()
    shell = subprocess.Popen(["zsh", "-di"], stdin=terminal, stdout=terminal, stderr=terminal, start_new_session=True,
                             env={**os.environ, "ZDOTDIR": ".", "TERM": "xterm"})
    shown = b""
    while b"ready" not in shown and select.select([keyboard], [], [], 30)[0]:
        shown += os.read(keyboard, 4096)
    os.write(keyboard, f"{line}\t\x14".encode())
    shell.wait(timeout=30)
    assert Path("line").read_text().split()[-1].rstrip("=") == expected
