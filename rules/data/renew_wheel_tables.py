#!/usr/bin/env python3
"""
Writes platform_grants.tsv and stable_abi.tsv anew, from the packages auditwheel and abi3info that are installed.

    renew_wheel_tables.py [DIRECTORY]
"""
import importlib
import importlib.metadata
import json
import sys
from pathlib import Path
from typing import Any, Dict, Iterator, List, Set, Tuple

GRANTS_HEAD = """\
# What each manylinux and musllinux tag lets a wheel take from the system, from the policies of auditwheel {}.
# Written by renew_wheel_tables.py. A tag has all that the tags before it have.
# since     the first tag with it; "-" for none
# machines  as tags spell them; "-" for all
# names     of kind "library": SONAMEs. Of "node": version nodes, each with the lower numbers of its series.
#           Of any other: symbols of the library of that name, which not all systems before that tag export
family\tsince\tmachines\tkind\tnames
"""
ABI_HEAD = """\
# The stable ABI of CPython: each symbol, and the release that added it. Sorted by bytes.
# Written by renew_wheel_tables.py from abi3info {}, which follows CPython's Misc/stable_abi.toml.
symbol\tsince
"""

Policy = Dict[str, Any]
Row = Tuple[str, str, str, Set[str]]


def since(policy: Policy) -> str:
    return ".".join(policy["name"].split("_")[1:])


def newest_nodes(series: Dict[str, List[str]]) -> Set[str]:
    nodes = set()
    for name, versions in series.items():
        numbered = sorted((each for each in versions if each[0].isdigit()), key=lambda v: list(map(int, v.split("."))))
        nodes |= {f"{name}_{each}" for each in versions if each not in numbered[:-1]}
    return nodes


def rows_of(policies: List[Policy]) -> Iterator[Row]:
    libraries: Set[str] = set()
    nodes: Dict[str, Set[str]] = {}
    withheld: Dict[str, List[str]] = {}
    for policy in policies:
        yield since(policy), "-", "library", set(policy["lib_whitelist"]) - libraries
        libraries = set(policy["lib_whitelist"])
        machines: Dict[Tuple[str, ...], List[str]] = {}
        for machine, series in sorted(policy["symbol_versions"].items()):
            added = newest_nodes(series) - nodes.get(machine, set())
            machines.setdefault(tuple(sorted(added)), []).append(machine)
            nodes[machine] = newest_nodes(series)
        for names, alike in machines.items():
            yield since(policy), ",".join(alike), "node", set(names)
        for library, symbols in withheld.items():
            yield since(policy), "-", library, set(symbols) - set(policy["blacklist"].get(library, []))
        withheld = policy["blacklist"]
    for library, symbols in withheld.items():
        yield "-", "-", library, set(symbols)


def grants() -> str:
    auditwheel = importlib.metadata.distribution("auditwheel")
    text = GRANTS_HEAD.format(auditwheel.version)
    for family in "manylinux", "musllinux":
        policies = json.loads(Path(auditwheel.locate_file(f"auditwheel/policy/{family}-policy.json")).read_text())
        for *cells, names in rows_of([each for each in policies if each["name"] != "linux"]):
            text += "\t".join([family, *map(str, cells), ",".join(sorted(names))]) + "\n" if names else ""
    return text


def stable_abi() -> str:
    abi3info = importlib.import_module("abi3info")
    members = {**abi3info.FUNCTIONS, **abi3info.DATAS}
    return ABI_HEAD.format(importlib.metadata.version("abi3info")) + "".join(
        sorted(f"{symbol.name}\t{member.added}\n" for symbol, member in members.items()))


if __name__ == "__main__":
    directory = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    (directory / "platform_grants.tsv").write_text(grants())
    (directory / "stable_abi.tsv").write_text(stable_abi())
