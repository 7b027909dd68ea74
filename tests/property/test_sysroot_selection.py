"""A sysroot that is read in part, as a directory, gives the errors that it gives when read whole, as a tar."""
import json
import subprocess
from pathlib import Path

from tests.support import build
from tests.support.glibc import Glibc
from tests.support.library_graphs import Graph, make_root
from tests.support.run import check


def errors(sysroot, *words):
    report = check("user.so", "--entry=user.so", "--sysroot", sysroot, *words, code=None)
    found = [[each[key] for key in ("rule", "severity", "path", "subject", "predicts", "chain")]
             for each in report["findings"]]
    return json.dumps([report["verdict"], found]).replace(".tar!", "")


def test_random_roots():
    seen = ""
    glibc = Glibc()
    for seed in range(30):
        top = Path(f"root{seed}")
        graph = Graph(seed, top, True, glibc.machine)
        make_root(glibc, graph, build.tree(top, graph.files))
        subprocess.run(["tar", "-cf", f"{top}.tar", "-C", top, "."], check=True)
        build.write("user.so", graph.library(None, None, list(graph.interfaces)))
        words = [f"--env={key}={text}" for key, text in graph.env.items()]
        seen += (in_part := errors(top, *words))
        assert in_part == errors(f"{top}.tar", *words), f"seed {seed}"
    assert seen.count("missing-library") >= 3 and seen.count("/opt/") >= 25
