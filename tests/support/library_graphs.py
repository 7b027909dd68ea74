"""Random graphs of libraries, and what the real loader and cuvet each make of one."""
import collections
import json
import os
import random
import re
import shutil
from pathlib import Path

from tests.support import build
from tests.support.glibc import TRACER
from tests.support.run import check, findings
from tests.support.shared_object import (MACHINES, NOOPEN, PIE, VERDEF, VERNEED, Export, Import, Segment, Tls,
                                         shared_object)

NAMES = [f"lib{letter}.so.1" for letter in "pqrst"]
SYMBOLS = [f"symbol{number}" for number in range(6)]
VERSIONS = ["V1", "V2", "V3"]
DIRECTORIES = ["app", "app/lib", "opt/one", "opt/two", "opt/conf", "usr/lib"]
SUBDIRECTORIES = {
    "x86_64": ["tls", "x86_64", "tls/x86_64", *(f"glibc-hwcaps/x86-64-v{level}" for level in (2, 3, 4))],
    "aarch64": ["tls", "aarch64", "atomics", "tls/aarch64", "aarch64/atomics", "glibc-hwcaps/x86-64-v2"],
}
ENTRIES = ["app/first.so", "app/second.so", "app/third.so"]
# (offset, byte) in the ELF header: e_ident's byte order, version, OS, ABI version and padding; e_type; e_version.
HEADER_PATCHES = [[(5, 2)], [(6, 2)], [(7, 9)], [(7, 3)], [(8, 1)], [(7, 3), (8, 1)], [(7, 3), (8, 9)], [(12, 1)],
                  [(16, 2)], [(20, 2)]]
SEGMENTS = [Segment(0x20008, 0x1000), Segment(0x21000, 0x10000), Segment(0x21000, 0x1000), Segment(0x20000, 0x1000),
            Segment(0x20000, 8), Segment(0x20000, 0x10000)]


class Graph:
    def __init__(self, seed, top, is_root, machine):
        self.random = random.Random(seed)
        self.prefix = "" if is_root else str(top)
        self.machine = machine
        # Most graphs are sound but for a few faults, so that each kind of fault decides some of them alone.
        self.faultiness = self.random.choice([0, 0.03, 0.06, 0.12])
        self.oddness = self.random.choice([0, 0.1, 0.25])
        self.tls_share = self.random.choice([0, 0, 0, 0.7])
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
                while self.chance(0.12):
                    self.add_copy(name, f"{directory}/{self.random.choice(SUBDIRECTORIES[machine])}")
        self.files["opt/link"] = build.Symlink(self.random.choice(["one", "../app/lib", f"{self.prefix}/opt/two"]))
        self.env = {"LD_LIBRARY_PATH": self.search_path(None, ":;")} if self.chance(0.6) else {}
        if is_sparse and self.chance(0.7):
            self.env["LD_LIBRARY_PATH"] = f"{self.env.get('LD_LIBRARY_PATH', '/absent')}:{self.prefix}/usr/lib"
        if self.tls_share and self.chance(0.2):
            self.env["GLIBC_TUNABLES"] = "glibc.rtld.optional_static_tls=16384"
        if is_root and self.chance(0.15):
            self.files["etc/ld.so.preload"] = self.random.choice(["", "/usr/lib/"]) + self.random.choice(NAMES) + "\n"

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
                token = self.random.choice(["$ORIGIN", "${ORIGIN}", "$ORIGIN", "/$ORIGIN"])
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

    def oddities(self, versions, imports):
        """Fields that some loader refuses, and others that look as if it might."""
        options = {}
        if self.chance(self.tls_share):
            options["tls"] = Tls(self.random.choice([16, 400, 704, 1200, 1600, 1800, 8192]),
                                 self.random.choice(["static", "static", "dynamic", "descriptor"]),
                                 self.random.choice([8] * 8 + [32, 256]))
        if self.chance(self.oddness):
            tables = [VERDEF] * bool(versions) + [VERNEED] * any(each.version for each in imports)
            options.update(self.random.choice([
                {"stack": "rwx"}, {"stack": None}, {"flags_1": NOOPEN}, {"flags_1": PIE},
                {"patches": self.random.choice(HEADER_PATCHES)}, {"segment": self.random.choice(SEGMENTS)},
                {"segment": self.random.choice(SEGMENTS)},
                {"x86_level": self.random.randint(1, 5) * (self.machine == "x86_64")},
                *({"patches": [(table, 2)]} for table in tables)]))
        return options

    def links(self, needs):
        """Now and then a library is named only by the version needs, as after half a rename."""
        return [each for each in needs if not self.chance(self.oddness / 4)]

    def add_filtee(self, candidates):
        """Each filter has a filtee of its own: glibc crashes on some that are loaded for another reason as well."""
        name = f"libu{len(self.interfaces)}.so.1"
        self.interfaces[name] = self.interface(name)
        for directory in self.random.sample(DIRECTORIES, self.random.randint(1, 6)):
            self.files[f"{directory}/{name}"] = self.library(name, directory, candidates, may_filter=False)
        return name

    def library(self, name, directory, candidates, may_filter=True):
        needs = self.random.sample(candidates, min(len(candidates), self.random.randint(0 if name else 1, 3)))
        exports = self.exports_of(name) if name else [Export("PyInit_x")]
        versions = sorted({each.version for each in exports + self.interfaces.get(name, []) if each.version})
        if versions and (self.fault() or self.fault()):
            gone = versions.pop(self.random.randrange(len(versions)))
            exports = [each for each in exports if each.version != gone]
        elif self.fault():
            versions, exports = [], [Export(each.name) for each in exports]
        filtees = [self.add_filtee(candidates)] if may_filter and self.chance(self.oddness / 2) else []
        imports = self.imports_of(needs + filtees, exports)
        paths = self.random.choice([["rpath"], ["rpath"], ["runpath"], ["runpath"], ["rpath", "runpath"], []])
        soname = self.random.choice([None, *NAMES]) if self.chance(0.1) else name
        # A filtee with another library's SONAME can take that one's place, which the model does not know.
        return shared_object(
            soname if may_filter or not soname else name, needs=self.links(needs), exports=exports,
            **{self.random.choice(["filters", "auxiliaries"]): filtees},
            imports=imports, versions=versions, machine=self.machine, **self.oddities(versions, imports),
            weak_versions=[(each.library, each.version) for each in imports if self.chance(0.1)],
            no_default_paths=self.chance(0.05), **{kind: self.search_path(directory) for kind in paths})

    def add_copy(self, name, directory):
        path = f"{directory}/{name}"
        if path in self.files:
            return
        # Mostly later names, so that chains form; now and then any, so that cycles do.
        candidates = [each for each in NAMES if each > name or (each != name and self.chance(0.15))]
        if self.fault():
            self.files[path] = self.random.choice([b"", b"INPUT(libother.so)\n" * 9, build.DIRECTORY])
        elif self.chance(0.08):
            foreign = next(each for each in MACHINES if each != self.machine)
            self.files[path] = self.random.choice([build.Symlink("gone"), shared_object(name, machine=foreign)])
        elif self.chance(0.3):
            home = self.random.choice(DIRECTORIES)
            real = f"{home}/{name}.{len(self.files)}"
            self.files[real] = self.library(name, self.random.choice([home, directory]), candidates)
            self.files[path] = build.Symlink(self.random.choice([os.path.relpath(real, directory),
                                                                 f"{self.prefix}/{real}"]))
        else:
            self.files[path] = self.library(name, directory, candidates)


def make_root(glibc, graph, top):
    build.tree(top, {"etc/os-release": "ID=debian\n", "etc/ld.so.conf": "/opt/conf\n"})
    glibc.install(top)
    if graph.chance(0.7):
        glibc.make_cache(top)
        for stale in sorted(top.glob("opt/conf/*")):
            if graph.chance(0.1) and not stale.is_dir():
                stale.unlink()


def _predict(glibc, graph, top, is_root):
    """The copies that cuvet expects to be loaded, the errors that it expects, and its warnings of static TLS."""
    words = [f"--entry={entry}" for entry in graph.entries] + [f"--env={key}={text}" for key, text in graph.env.items()]
    words += [] if is_root else ["--sysroot", glibc.home / "bare"]
    report = check(top, *words, "--target", glibc.home / "target.json", code=None)
    errors = findings(report, severity="error")
    traces = [each for each in errors if each["predicts"] == f"undefined symbol: {TRACER}"]
    return ({os.path.realpath(each["path"]) for each in traces}, [each for each in errors if each not in traces],
            [each for each in findings(report, severity="warning") if each["subject"] == "static-tls"])


def _foretells(finding, text):
    # The loader names the first of a library's missing versions, and cuvet the newest. It gives no reason for a
    # library that it had nowhere to look for. It calls a file by the name that it was asked for.
    if finding["rule"] == "missing-version" and "not found (required by" in text:
        return f"/{Path(finding['path']).name.split('.so')[0]}.so" in text.split("(required by")[-1]
    if finding["rule"] == "unloadable-file":
        return re.sub(r"^\S+\.so[.\d]*: ", "", finding["predicts"]) in re.sub(r"(?<=version) \d+(?= of Ver)", "", text)
    return finding["predicts"].removesuffix(": No such file or directory") in text


def compare(glibc, seed, is_root):
    """Asserts that cuvet and the loader agree on one graph, and returns what came of it."""
    top = Path(f"graph{seed}").resolve()
    graph = Graph(seed, top, is_root, glibc.machine)
    build.tree(top, graph.files)
    if is_root:
        make_root(glibc, graph, top)
    runs = [glibc.open(f"{graph.prefix}/{entry}", graph.env, top if is_root else None) for entry in graph.entries]
    if any("dl-deps.c" in run.stdout for run in runs):
        shutil.rmtree(top)
        return "an assertion of glibc 2.31 about filters"
    copies, faults, sums = _predict(glibc, graph, top, is_root)
    story = "\n".join(map(str, [f"seed {seed}, {graph.env}", *(run.stdout or run.returncode for run in runs),
                                *((each["path"], each["chain"], each["predicts"]) for each in faults)]))
    outcome = "loads"

    for entry, run in zip(graph.entries, runs):
        if run.returncode:
            matching = [each for each in faults + sums if _foretells(each, run.stdout)]
            # Needs of an unknown format hide all other faults from cuvet. With large pages, qemu cuts a last message.
            matching = matching or [each for each in faults if "Verneed" in each["predicts"]
                                    or (glibc.page_size > 4096 and run.stdout.endswith(": "))]
            assert matching, story
            rule = matching[0]["rule"]
            outcome = matching[0]["subject"] if rule == "unloadable-file" else rule
            outcome += " in sum" * (matching[0] in sums)
        else:
            assert not [each for each in faults if (each["chain"] or [each["path"]])[0].endswith(entry)], story
    if outcome == "loads":
        loaded = {f"{top if is_root else ''}{line}" for run in runs for line in run.stdout.splitlines()
                  if re.fullmatch(r"/\S*/(lib[p-u]\d*|first|second|third)\.so\S*", line)}
        assert not faults and copies == loaded, f"{story}\ncuvet alone: {copies - loaded}\nreal: {loaded - copies}"
    shutil.rmtree(top)
    return outcome


def prepare(glibc):
    """Writes down the machine that the loader runs on."""
    if not (glibc.home / "bare").exists():
        glibc.install(build.tree(glibc.home / "bare", {"etc/os-release": ""}))
    build.write(glibc.home / "target.json", json.dumps({"page_size": glibc.page_size, "x86_level": glibc.x86_level}))


def compare_many(glibc, seeds, is_root):
    """How many graphs came to each end; None where this user cannot enter a root."""
    if is_root and not glibc.can_enter_a_root():
        return None
    prepare(glibc)
    outcomes, disagreements = collections.Counter(), []
    for seed in seeds:
        try:
            outcomes[compare(glibc, seed, is_root)] += 1
        except AssertionError as error:
            disagreements.append(str(error))
    assert not disagreements, f"{len(disagreements)} graphs:\n" + "\n\n".join(disagreements[:10])
    return outcomes
