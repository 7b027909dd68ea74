"""The man page, the completions and the examples stay in step with the options."""
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.build import extension, image
from tests.support.run import PROGRAM, ROOT, cuvet
from tests.support.samples import gpu_wheel

MANUAL = ROOT / "scanner" / "cli" / "manual"


def test_the_committed_pages_are_what_make_manual_writes():
    subprocess.run([sys.executable, MANUAL / "generate.py", ".", *PROGRAM], check=True)
    written = [path for path in Path().rglob("*") if path.is_file()]
    assert len(written) == 5
    assert [path for path in written if path.read_text() != (ROOT / path).read_text()] == [], "run make manual"


@pytest.mark.parametrize("page, spelling", [("cuvet.1", "--{}"), ("cuvet.bash", "--{}"), ("cuvet.zsh", "--{}"),
                                            ("cuvet.fish", "-l {}")])
def test_every_option_of_the_table_is_on_every_page(page, spelling):
    names = re.findall(r'\{ "([a-z-]+)", ', (ROOT / "scanner/cli/options.c").read_text()
                       + (ROOT / "formats/base/limits.c").read_text())
    text = (MANUAL / page).read_text().replace("\\-", "-")
    assert len(names) > 30
    assert [name for name in names if not re.search(spelling.format(name) + r"(?![a-z-])", text)] == []


@pytest.mark.parametrize("line, expected", [
    ("cuvet ch", ["check"]),
    ("cuvet check a.whl --str", ["--strict"]),
    ("cuvet scan --str", []),
    ("cuvet check --format j", ["json", "junit"]),
    ("cuvet check --target jetson-orin-na", ["jetson-orin-nano"]),
    ("cuvet rules missing-v", ["missing-version"]),
])
def test_bash_completes(line, expected):
    script = (f'cuvet() {{ {shlex.join(PROGRAM)} "$@"; }}; . {MANUAL}/cuvet.bash; COMP_WORDS=({line}); '
              'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _cuvet cuvet "${COMP_WORDS[-1]}"; echo "${COMPREPLY[@]}"')
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout.split() == expected


def run_examples(examples):
    for name, units in [("demo.whl", "80 87 90"), ("old.whl", "80 90"), ("new.whl", "80 90")]:
        gpu_wheel(units).rename(name)
    image([{"app/_C.so": extension(units=["87"], machine="aarch64")}], architecture="arm64")
    cuvet("scan", "old.whl", "-f", "json", "-o", "old.json")
    assert examples
    for example in examples:
        result = subprocess.run(["bash", "-c", f'cuvet() {{ {shlex.join(PROGRAM)} "$@"; }}; {example}'],
                                capture_output=True, text=True)
        assert result.returncode in (0, 1), example + "\n" + result.stderr


@pytest.mark.parametrize("command", ["scan", "check", "diff", "extract", "embed", "targets", "rules"])
def test_the_examples_of_the_help_run(command):
    # Capturing reads the libraries of the machine that runs the tests, so it has tests of its own.
    examples = cuvet(command, "--help").out.partition("Examples\n")[2].splitlines()
    run_examples([example for example in examples if "--capture" not in example])


def test_the_examples_of_the_readme_run():
    run_examples(re.findall(r"(?m)^cuvet \w+ .*  # .*", (ROOT / "README.md").read_text()))


def test_every_page_is_linked_and_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = {(page.parent / link).resolve() for page in pages
             for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]*)?\)", page.read_text())}
    assert [link for link in links if not link.exists()] == []
    assert set(pages[1:]) - links == set()
