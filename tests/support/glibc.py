"""Real releases of glibc, and what their loaders say when a library is opened as Python and Erlang open one."""
import ctypes
import functools
import os
import platform
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support import cache

DEBIAN = {"2.31": "bullseye", "2.36": "bookworm", "2.41": "trixie"}
LOADERS = {"x86_64": "ld-linux-x86-64.so.2", "aarch64": "ld-linux-aarch64.so.1"}
CLONE_NEWUSER = 0x10000000
# The opener exports this, and cuvet does not know the opener. So it reports the symbol missing for exactly the files
# that it expects to be loaded.
TRACER = "tracer"

# It has no start files, which would tie it to the compiler's own glibc.
OPENER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int tracer;
__attribute__((force_align_arg_pointer)) void begin(void)
{
    char path[4096];
    void *handle = dlopen(getenv("OPEN"), RTLD_NOW);
    if (!handle)
        puts(dlerror()), exit(1);
    for (struct link_map *map = _r_debug.r_map; map; map = map->l_next)
        if (realpath(map->l_name, path))
            puts(path);
    exit(0);
}
"""


def _unpack_debian(suite, machine, top):
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}[machine]
    archive = subprocess.run(["apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"],
                             capture_output=True, text=True, check=True).stdout.split()
    assert archive, "other releases of glibc come from Debian's archive: this needs Debian, after apt-get update"
    with tempfile.TemporaryDirectory() as work:
        Path(work, "lists/partial").mkdir(parents=True)
        Path(work, "sources.list").write_text(f"deb {archive[0]} {suite} main\n")
        settings = {"APT::Architecture": architecture, "APT::Architectures": architecture, "APT::Sandbox::User": "root",
                    "Dir::State::Lists": f"{work}/lists", "Dir::State::Status": "/dev/null", "Dir::Cache": work,
                    "Dir::Etc::SourceList": f"{work}/sources.list", "Dir::Etc::SourceParts": "-"}
        for words in ["update"], ["download", "libc6", "libc-bin"]:
            subprocess.run(["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items()), *words],
                           cwd=work, check=True)
        for deb in Path(work).glob("*.deb"):
            subprocess.run(["dpkg", "-x", deb, top], check=True)


def fetched(release, machine="x86_64"):
    """A directory that holds that release."""
    return cache.cached(f"glibc/{release}-{machine}", functools.partial(_unpack_debian, DEBIAN[release], machine))


def _enter(root):
    if os.geteuid():
        ctypes.CDLL(None).unshare(CLONE_NEWUSER)
    os.chroot(root)
    os.chdir("/")


class Glibc:
    """The release in a directory, or else the machine's own. Another CPU's runs under qemu, with any page size."""

    def __init__(self, top=None, machine=platform.machine(), page_size=None):
        self.machine, self.page_size = machine, page_size or os.sysconf("SC_PAGE_SIZE")
        self.is_emulated = machine != platform.machine()
        self.directory = f"lib/{machine}-linux-gnu"
        origin = next(each for each in (Path(top or "/", place) for place in
                                        [self.directory, f"usr/{self.directory}", "lib64"])
                      if (each / "libc.so.6").exists())
        self.release = re.search(rb"release version (\d+\.\d+)", (origin / "libc.so.6").read_bytes())[1].decode()
        self.ldconfig = next(each for each in (Path(top or "/", place, "ldconfig") for place in ["sbin", "usr/sbin"])
                             if each.exists())
        # Copies, so that each root can have hard links to them.
        self.home = Path(tempfile.mkdtemp(dir=".")).resolve()
        names = ["libc.so.6", *["libdl.so.2"] * (self.release < "2.34"), LOADERS[machine]]
        self.libraries = [shutil.copy(origin / name, self.home) for name in names]
        self.opener = self.home / "opener"
        subprocess.run([f"{machine}-linux-gnu-gcc", "-w", "-xc", "-", "-xnone", "-nostdlib", "-fno-stack-protector",
                        "-rdynamic", "-Wl,-e,begin", *self.libraries, "-o", self.opener], input=OPENER, text=True,
                       check=True)
        self.emulator = [shutil.copy(shutil.which(f"qemu-{machine}-static"), self.home)] if self.is_emulated else []

    @functools.cached_property
    def x86_level(self):
        flags = Path("/proc/cpuinfo").read_text().split()
        return 1 + sum(each in flags for each in ["sse4_2", "avx2", "avx512vl"]) if self.machine == "x86_64" else None

    def install(self, root):
        """Makes a directory a root file system with this glibc."""
        Path(root, self.directory).mkdir(parents=True, exist_ok=True)
        for library in self.libraries:
            os.link(library, Path(root, self.directory, Path(library).name))

    def make_cache(self, root):
        subprocess.run([*self.emulator, self.ldconfig, "-X", "-r", root], capture_output=True, check=True)

    def open(self, path, env=None, root=None):
        """Exits with 0 and lists all that is loaded, or says why not. The root has had install()."""
        guests = [self.opener, *self.emulator]
        loader, opener, *emulator = [self.libraries[-1], *guests]
        env = {"OPEN": str(path), **(env or {})}
        if root:
            loader, opener, *emulator = [f"/{self.directory}/{LOADERS[self.machine]}",
                                         *(f"/{Path(each).name}" for each in guests)]
            for each in guests:
                os.link(each, Path(root, Path(each).name))
        else:
            env["LD_PRELOAD"] = " ".join(self.libraries[:-1])
        try:
            return subprocess.run([*emulator, *["-p", str(self.page_size)] * self.is_emulated, loader, opener], env=env,
                                  text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                  preexec_fn=functools.partial(_enter, root) if root else None)
        finally:
            for each in guests if root else []:
                Path(root, Path(each).name).unlink()

    def can_enter_a_root(self):
        try:
            subprocess.run([], executable="/absent", preexec_fn=functools.partial(_enter, self.home))
        except subprocess.SubprocessError:
            return False
        except FileNotFoundError:
            return True
