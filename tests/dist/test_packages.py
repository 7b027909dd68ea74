"""What "make dist" built, installed as users install it, far from the checkout. Run by "make dist-test"."""
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import cache
from tests.support.build import extension, image
from tests.support.run import BUILD, FIXTURES, ROOT
from tests.support.samples import DEMO

DIST = BUILD / "dist"
MACHINE = platform.machine()


def run(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, **options).stdout


def package(pattern):
    (path,) = DIST.glob(pattern)
    return path


def assert_works(*program):
    """It scans and checks a real wheel."""
    wheel = cache.real_wheel(cache.JAX_FOR_AARCH64[1], "aarch64")
    assert "sm_80" in run(*program, "scan", wheel)
    result = subprocess.run([*program, "check", wheel, "--target", "jetson-orin-nano:6.0"], capture_output=True)
    assert result.returncode == 1 and b"no-kernel-image" in result.stdout


def test_the_checksums_cover_every_package():
    assert run("sha256sum", "--check", "SHA256SUMS", cwd=DIST).count(": OK") == len(list(DIST.iterdir())) - 1 == 8


def test_the_tarball():
    run("tar", "--strip-components=1", "-xf", package(f"*-linux-{MACHINE}.tar.gz"))
    assert "no dynamic section" in run("readelf", "-d", "bin/cuvet")
    notices = Path("share/doc/cuvet/THIRD-PARTY-NOTICES").read_text()
    assert [name for name in ["libelf", "libzip", "libarchive", "cjson", "pcre2", "isal", "zstd", "lz4", "lzma", "bz2",
                              "zlib", "libdeflate", "nettle", "xxhash", "libiberty", "libunistring", "sqlite", "libc6"]
            if not any(line.startswith("========") and name in line for line in notices.splitlines())] == []
    assert_works("bin/cuvet")


def test_the_deb():
    for directory in ["info", "updates"]:
        Path("root/var/lib/dpkg", directory).mkdir(parents=True)
    run("dpkg", "--force-not-root", f"--root={Path('root').resolve()}", "-i",
        package(f"*_{run('dpkg', '--print-architecture').strip()}.deb"))
    assert Path("root/usr/share/man/man1/cuvet.1.gz").exists()
    assert_works("root/usr/bin/cuvet")


def test_the_wheel_with_pip():
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--no-index", "--find-links", DIST, "--only-binary=:all:", "cuvet")
    assert_works("venv/bin/cuvet")


def test_the_wheel_with_pipx(monkeypatch):
    tools = cache.python_tools("packaging", "pipx==1.7.1", "twine==6.1.0")
    monkeypatch.setenv("PIPX_HOME", str(Path("pipx").resolve()))
    run(tools / "twine", "check", "--strict", *DIST.glob("*.whl"))
    assert_works(tools / "pipx", "run", "--spec", package(f"*{MACHINE}.whl"), "cuvet")


def test_pip_builds_from_git():
    run("git", "clone", ROOT, "checkout")
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--no-index", f"git+file://{Path('checkout').resolve()}", env=without_make_flags())
    shutil.rmtree("checkout")
    assert_works("venv/bin/cuvet")


def without_make_flags():
    return {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "BUILD")}


def test_make_installs_from_a_clone():
    run("git", "clone", ROOT, "checkout")
    run("make", f"-j{os.cpu_count()}", "install", f"PREFIX={Path('prefix').resolve()}", cwd="checkout",
        env=without_make_flags())
    shutil.rmtree("checkout")
    assert_works("prefix/bin/cuvet")


@pytest.mark.parametrize("words", [["scan", "-f", each] for each in ["text", "json", "spdx", "cyclonedx", "html"]]
                         + [["check", "-torin-nano:6.2", "-th100:535", "-f", each] for each in ["text", "json"]],
                         ids=" ".join)
def test_every_build_writes_the_same_bytes(words):
    inputs = [DEMO, FIXTURES / "driver", image([{"app/_C.so": extension(units=["80 p80"])}]),
              cache.real_wheel(cache.JAX_FOR_AARCH64[1], "aarch64"), cache.real_wheel(cache.NVIDIA_CU12[1])]
    programs = [[BUILD / "cuvet"]] + [[f"qemu-{machine}"] * (machine != MACHINE) + [BUILD / machine / "cuvet"]
                                      for machine in ["x86_64", "aarch64"]]
    reports = [subprocess.run([*program, *words, *inputs], capture_output=True,
                              env={**os.environ, "SOURCE_DATE_EPOCH": "1700000000"}).stdout for program in programs]
    assert b"sm_80" in reports[0]
    assert reports[1] == reports[0] and reports[2] == reports[0]
