"""Random graphs of libraries, and what the real loader and cuvet each make of one."""
import collections
import functools
import os
import platform
import random
import shutil
import subprocess
from pathlib import Path

from tests.support import build
from tests.support.run import check, findings
from tests.support.shared_object import MACHINES, Export, Import, shared_object

NAMES = [f"lib{letter}.so.1" for letter in "pqrst"]
SYMBOLS = [f"symbol{number}" for number in range(6)]
VERSIONS = ["V1", "V2", "V3"]
DIRECTORIES = ["app", "app/lib", "opt/one", "opt/two", "opt/conf", "usr/lib"]
ENTRIES = ["app/first.so", "app/second.so", "app/third.so"]
# Every library imports this from the C library, which the real process has and the tree does not. So cuvet reports it
# missing for exactly the copies that it expects to be loaded.
TRACER = "getpid"

# Opens a library as Python and Erlang do, inside a root if one is given, and prints what got loaded.
OPENER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words)
{
    struct link_map *map;
    if (count > 2 && ((chroot(words[2]) && (unshare(CLONE_NEWUSER) || chroot(words[2]))) || chdir("/")))
        return 77;
    void *handle = dlopen(words[1], RTLD_NOW);
    if (!handle)
        return puts(dlerror()), 1;
    for (dlinfo(handle, RTLD_DI_LINKMAP, &map); map; map = map->l_next)
        puts(realpath(map->l_name, NULL));
    return 0;
}
"""


class Loader:
    """The machine's own."""

    def __init__(self, directory):
        self.opener = build.write(Path(directory, "opener").resolve(),
                                  build.library(OPENER, shared=False, machine=platform.machine(), flags=["-ldl"]))
        self.opener.chmod(0o755)
        # With its libraries named in advance, the opener starts without a search, of which the loader would remember
        # which directories were absent outside the root.
        listing = subprocess.run(["ldd", self.opener], capture_output=True, text=True, check=True).stdout
        self.preload = " ".join(line.split()[2] for line in listing.splitlines() if "=>" in line)

    def open(self, path, library_path=None, root=None):
        env = {"LD_PRELOAD": self.preload, **({"LD_LIBRARY_PATH": library_path} if library_path else {})}
        return subprocess.run([self.opener, path, *([root] if root else [])], env=env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def can_enter_a_root(self):
        return self.open("/absent.so", root=self.opener.parent).returncode != 77

    @functools.cached_property
    def stops_on_unversioned_provider(self):
        """Older releases stop on an assertion, and cuvet follows them."""
        top = build.tree(self.opener.parent / "probe", {
            "liba.so": shared_object("liba.so", exports=["f"]),
            "user.so": shared_object(needs=["liba.so"], rpath="$ORIGIN", imports=[Import("f", "V1", "liba.so")])})
        return self.open(top / "user.so").returncode != 0


class Graph:
    def __init__(self, seed, top, is_root, has_bare_providers):
        self.random = random.Random(seed)
        self.prefix = "" if is_root else str(top)
        self.has_bare_providers = has_bare_providers
        # Most graphs are sound but for a few faults, so that each kind of fault decides some of them alone.
        self.faultiness = self.random.choice([0, 0.03, 0.06, 0.12])
        self.interfaces = {name: self.interface(name) for name in NAMES}
        self.files = {directory: build.DIRECTORY for directory in DIRECTORIES}
        # With one copy of most names, and several entries, cuvet reuses what it learned from the first for the others.
        is_sparse = self.chance(0.4)
        self.entries = ENTRIES if is_sparse else ENTRIES[:1]
        for entry in self.entries:
            self.files[entry] = self.library(None, "app", NAMES)
        for name in NAMES:
            is_single = is_sparse and self.chance(0.8)
            for directory in ["usr/lib"] if is_single else self.random.sample(DIRECTORIES, self.random.randint(3, 6)):
                self.add_copy(name, directory)
        self.files["opt/link"] = build.Symlink(self.random.choice(["one", "../app/lib", f"{self.prefix}/opt/two"]))
        self.library_path = self.search_path(None, ":;") if self.chance(0.6) else None
        if is_sparse and self.chance(0.7):
            self.library_path = f"{self.library_path or '/absent'}:{self.prefix}/usr/lib"

    def chance(self, probability):
        return self.random.random() < probability

    def fault(self):
        return self.chance(self.faultiness)

    def interface(self, soname):
        """What the users of a name were linked against."""
        versions = [soname] if self.chance(0.2) else VERSIONS[:self.random.randint(0, 3)]
        return [Export(name, self.random.choice(versions) if versions else None)
                for name in self.random.sample(SYMBOLS, self.random.randint(1, 3))]

    def search_path(self, origin, separators=":"):
        elements = []
        for directory in self.random.sample(DIRECTORIES + ["opt/link", "absent"], self.random.randint(2, 5)):
            if origin and self.chance(0.7):
                token = self.random.choice(["$ORIGIN", "${ORIGIN}"])
                elements.append(f"{token}/{os.path.relpath(directory, origin)}".removesuffix("/."))
            else:
                ending = self.random.choice(["", "/", f"/../{Path(directory).name}"])
                elements.append(f"{self.prefix}/{directory}{ending}")
        return self.random.choice(separators).join(elements)

    def exports_of(self, name):
        exports = []
        for export in self.interfaces.get(name, []):
            if self.fault():
                continue
            if self.fault():
                export = export._replace(version=self.random.choice([None, *VERSIONS]))
            exports.append(export._replace(hidden=bool(export.version) and self.chance(0.1)))
        return exports

    def imports_of(self, needs, exports):
        imports = {TRACER: Import(TRACER)}
        for need in needs:
            for export in self.interfaces[need]:
                if self.chance(0.6):
                    version = None if self.chance(0.1) else export.version
                    imports[export.name] = Import(export.name, version, version and need, self.chance(0.2))
        if self.chance(0.2):
            imports["optional"] = Import("optional", weak=True)
        if self.fault():
            imports.setdefault(name := self.random.choice(SYMBOLS), Import(name))
        return [each for each in imports.values() if each.name not in {export.name for export in exports}]

    def library(self, name, directory, candidates):
        needs = self.random.sample(candidates, min(len(candidates), self.random.randint(0 if name else 1, 3)))
        exports = self.exports_of(name)
        versions = sorted({each.version for each in exports + self.interfaces.get(name, []) if each.version})
        if versions and (self.fault() or self.fault()):
            gone = versions.pop(self.random.randrange(len(versions)))
            exports = [each for each in exports if each.version != gone]
        elif self.fault():
            versions, exports = [], [Export(each.name) for each in exports]
        imports = self.imports_of(needs, exports)
        paths = self.random.choice([["rpath"], ["rpath"], ["runpath"], ["runpath"], ["rpath", "runpath"], []])
        return shared_object(
            self.random.choice([None, *NAMES]) if self.chance(0.1) else name, needs=needs, exports=exports,
            imports=imports, versions=versions or ([] if self.has_bare_providers else ["V0"]),
            weak_versions=[(each.library, each.version) for each in imports if self.chance(0.1)],
            no_default_paths=self.chance(0.05), **{kind: self.search_path(directory) for kind in paths})

    def add_copy(self, name, directory):
        path = f"{directory}/{name}"
        # Mostly later names, so that chains form; now and then any, so that cycles do.
        candidates = [each for each in NAMES if each > name or (each != name and self.chance(0.15))]
        if self.fault():
            self.files[path] = self.random.choice([b"", b"INPUT(libother.so)\n" * 9, build.DIRECTORY])
        elif self.chance(0.08):
            foreign = next(each for each in MACHINES if each != platform.machine())
            self.files[path] = self.random.choice([build.Symlink("gone"), shared_object(name, machine=foreign)])
        elif self.chance(0.3):
            home = self.random.choice(DIRECTORIES)
            real = f"{home}/{name}.{len(self.files)}"
            self.files[real] = self.library(name, self.random.choice([home, directory]), candidates)
            self.files[path] = build.Symlink(self.random.choice([os.path.relpath(real, directory),
                                                                 f"{self.prefix}/{real}"]))
        else:
            self.files[path] = self.library(name, directory, candidates)


def make_root(graph, top):
    build.tree(top, {"etc/os-release": "ID=debian\n", "etc/ld.so.conf": "/opt/conf\n"})
    if graph.chance(0.7):
        subprocess.run([shutil.which("ldconfig") or "/sbin/ldconfig", "-X", "-r", top], capture_output=True, check=True)
        for stale in sorted(top.glob("opt/conf/*")):
            if graph.chance(0.1) and not stale.is_dir():
                stale.unlink()


def _predict(graph, top, is_root):
    """The copies that cuvet expects to be loaded, and the errors that it expects."""
    words = [f"--entry={entry}" for entry in graph.entries]
    words += [] if is_root else ["--sysroot", build.tree("bare", {"etc/os-release": ""})]
    words += ["--env", f"LD_LIBRARY_PATH={graph.library_path}"] if graph.library_path else []
    errors = findings(check(top, *words, code=None), severity="error")
    traces = [each for each in errors if each["predicts"] == f"undefined symbol: {TRACER}"]
    return {os.path.realpath(each["path"]) for each in traces}, [each for each in errors if each not in traces]


def _foretells(finding, text):
    # The loader names the first of a library's missing versions, and cuvet the newest. It gives no reason for a
    # library that it had nowhere to look for.
    if finding["rule"] == "missing-version" and "not found (required by" in text:
        return f"/{Path(finding['path']).name.split('.so')[0]}.so" in text.split("(required by")[-1]
    return finding["predicts"].removesuffix(": No such file or directory") in text


def compare(loader, seed, is_root):
    """Asserts that cuvet and the loader agree on one graph, and returns what came of it."""
    top = Path(f"graph{seed}").resolve()
    graph = Graph(seed, top, is_root, loader.stops_on_unversioned_provider)
    build.tree(top, graph.files)
    if is_root:
        make_root(graph, top)
    runs = [loader.open(f"{graph.prefix}/{entry}", graph.library_path, top if is_root else None)
            for entry in graph.entries]
    copies, faults = _predict(graph, top, is_root)
    story = f"seed {seed}, LD_LIBRARY_PATH={graph.library_path}\n{[run.stdout for run in runs]}\n{faults}"
    outcome = "loads"

    for entry, run in zip(graph.entries, runs):
        if run.returncode:
            matching = [each for each in faults if _foretells(each, run.stdout)]
            assert matching, story
            outcome = matching[0]["rule"]
        else:
            assert not [each for each in faults if (each["chain"] or [each["path"]])[0].endswith(entry)], story
    if outcome == "loads":
        assert copies == {f"{top if is_root else ''}{line}" for run in runs for line in run.stdout.splitlines()
                          if line.startswith("/") and ": " not in line}, story
    shutil.rmtree(top)
    return outcome


def compare_many(seeds, is_root):
    """How many graphs came to each end; None where this user cannot enter a root."""
    loader = Loader(".")
    if is_root and not loader.can_enter_a_root():
        return None
    return collections.Counter(compare(loader, seed, is_root) for seed in seeds)
