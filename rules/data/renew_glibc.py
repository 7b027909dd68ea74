#!/usr/bin/env python3
"""
Writes glibc_exports.tsv from real releases of glibc, each unpacked in a directory of its own.

    renew_glibc.py [--cuvet PROGRAM] [--table FILE] ROOT...

Give releases from the oldest that matters to the newest, for x86-64 and for aarch64. Those in between need not all be
there, since a name's version tells when it came. Exports are read by "cuvet targets --capture", so nothing is run.
"""
import argparse
import collections
import dataclasses
import json
import re
import subprocess
import textwrap
import time
from pathlib import Path
from typing import Dict, Iterable, List, Set, Tuple

LIBRARIES = re.compile(r"(lib(?:c|m|dl|pthread|rt|util|resolv|anl|mvec))\.so\.|ld-linux")
LONGEST_LIST = 600
HEAD = """\
# What glibc's libraries export, as of {date}. Written by renew_glibc.py from these releases:
{releases}
# library  that has the names. libc stands for the loader too, and no other library lists what libc had as early
# through  other libraries that load it
# first    the release that brought them to it, on x86-64 or aarch64; "-" for those that the oldest had
library\tthrough\tfirst\tsymbols
"""


@dataclasses.dataclass
class Release:
    minor: int
    machine: str
    exports: Dict[Tuple[str, str], Set[int]]  # by library and name: the releases that its versions are named for
    needs: Set[Tuple[str, str]]


def library_of(soname: str) -> str:
    match = LIBRARIES.match(soname)
    return (match[1] or "libc") if match else ""


def read_release(cuvet: str, root: str) -> Release:
    target = json.loads(subprocess.run([cuvet, "targets", "--capture", "--sysroot", root], capture_output=True,
                                       check=True).stdout)
    release = Release(int(target["glibc"].split(".")[1]), target["machine"], collections.defaultdict(set), set())
    for each in target["libraries"]:
        library = library_of(each.get("soname", each["name"]))
        if not library or "machine" in each:
            continue
        release.needs |= {(library, library_of(need)) for need in each["needs"]}
        for node, names in [*each.get("exports", {}).items(), *each.get("hidden_exports", {}).items()]:
            for name in names.split():
                release.exports[library, name] |= {int(minor) for minor in re.findall(r"^GLIBC_2\.(\d+)", node)}
    return release


def first_releases(releases: List[Release]) -> Dict[Tuple[str, str], int]:
    """A name that moves to another library keeps its old version, and mostly gets that of the move as well."""
    first: Dict[Tuple[str, str], int] = {}
    before: Dict[str, int] = {}
    for release in sorted(releases, key=lambda each: each.minor):
        absent = before.get(release.machine, -1)
        for key, nodes in release.exports.items():
            came = min((each for each in nodes if each > absent), default=absent + 1) if absent >= 0 else 0
            first[key] = min(first.get(key, came), came)
        before[release.machine] = release.minor
    return first


def rows(releases: List[Release]) -> Iterable[str]:
    first = first_releases(releases)
    needs = {pair for release in releases for pair in release.needs}
    groups = collections.defaultdict(list)
    for (library, name), minor in sorted(first.items()):
        if library == "libc" or minor < first.get(("libc", name), minor + 1):
            groups[library, minor].append(name)
    for (library, minor), names in sorted(groups.items()):
        through = ",".join(sorted(user for user, need in needs if need == library != "libc")) or "-"
        for line in textwrap.wrap(" ".join(names), LONGEST_LIST):
            yield f"{library}\t{through}\t{f'2.{minor}' if minor else '-'}\t{line}\n"


def main() -> None:
    here = Path(__file__).resolve().parent
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cuvet", default=str(here.parents[1] / "build" / "cuvet"))
    parser.add_argument("--table", type=Path, default=here / "glibc_exports.tsv")
    parser.add_argument("roots", nargs="+")
    options = parser.parse_args()
    releases = [read_release(options.cuvet, root) for root in options.roots]
    listed = "\n".join(
        f"#   {machine}: " + ", ".join(sorted(f"2.{each.minor}" for each in releases if each.machine == machine))
        for machine in sorted({each.machine for each in releases}))
    options.table.write_text(HEAD.format(date=time.strftime("%Y-%m"), releases=listed) + "".join(rows(releases)))


if __name__ == "__main__":
    main()
