"""Real packages of each kind: the same binaries as in what their own tools unpack, and the same metadata."""
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from tests.support.build import write
from tests.support.cache import cached, cuda_tools, real_wheel, unpacked
from tests.support.run import file_named, scan

CURAND = "nvidia-curand-cu12==10.3.9.90"
RUNTIME = "nvidia-cuda-runtime-cu12==12.8.90"


def output(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, check=True, **options).stdout


def binaries(report):
    """What is known of each binary from its bytes, by its name in the input; without plain object files."""
    prefix = report["volumes"][0]["prefix"]
    return {each["path"][len(prefix):]: [each[key] for key in ("size", "soname", "build_id", "needs", "device_code")]
            for each in report["files"] if each["type"] != "object" or each["device_code"]}


def conda_package(spec, suffix):
    """A directory with a package from conda-forge, and beside it what the installer unpacked."""
    def download(path):
        conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
        output(conda, "create", "-y", "-p", path / "env", "-c", "conda-forge", "--no-deps", "--download-only", spec,
               env={**os.environ, "CONDA_PKGS_DIRS": str(path), "CONDA_SUBDIR": "linux-64"})
        shutil.rmtree(path / "cache")

    [package] = cached(f"conda/{spec}", download).rglob(f"*{suffix}")
    return package, package.with_name(package.name[:-len(suffix)])


@pytest.mark.parametrize("spec, suffix", [("libcurand=10.3.10.19", ".conda"), ("nccl=2.7.8.1", ".tar.bz2")])
def test_a_conda_package_holds_what_conda_unpacks(spec, suffix):
    path, directory = conda_package(spec, suffix)
    report, index = scan(path), json.loads((directory / "info/index.json").read_text())
    [package] = report["packages"]
    assert [package[key] for key in ("name", "version", "license", "requirements")] \
        == [index[key] for key in ("name", "version", "license", "depends")]
    assert binaries(report) == binaries(scan(directory)) and "sm_70" in report["summary"]["sass"]


def test_a_conda_environment_owns_its_tools():
    report = scan(cuda_tools("12.9").parent)
    assert report["packages"][file_named(report, "/bin/cuobjdump")["package"]]["name"] == "cuda-cuobjdump"
    assert len(report["packages"]) == len(list(cuda_tools("12.9").parent.glob("conda-meta/*.json")))


def debian_package(name):
    def download(path):
        path.mkdir()
        output("apt-get", "download", name, cwd=path)

    return next(cached(f"deb/{name}", download).glob("*.deb"))


def assert_deb_agrees_with_dpkg(path):
    report = scan(path)
    [package] = report["packages"]
    fields = [output("dpkg-deb", "-f", path, each).strip() for each in ("Package", "Version", "Maintainer", "Depends")]
    assert [package["name"], package["version"], package["supplier"], ", ".join(package["requirements"])] == fields
    output("dpkg-deb", "-x", path, "unpacked")
    write("unpacked/etc/os-release", "")  # makes it a root, so that no link leads to this machine's files
    assert binaries(report) == binaries(scan("unpacked")) != {}
    return report


@pytest.mark.parametrize("name", ["libc6", "libstdc++6"])
def test_a_debian_package_holds_what_dpkg_unpacks(name):
    assert_deb_agrees_with_dpkg(debian_package(name))


def nvidia_library():
    return unpacked(CURAND) / "nvidia/curand/lib/libcurand.so.10"


@pytest.mark.parametrize("compression", ["none", "gzip", "zstd"])
def test_nvidias_library_is_found_in_what_dpkg_packs(compression):
    write("stage/DEBIAN/control", "Package: libcurand-12-8\nVersion: 10.3.9.90-1\nArchitecture: amd64\n"
                                  "Maintainer: Demo <demo@example.org>\nDepends: libc6 (>= 2.17)\n"
                                  "Description: cuRAND\n")
    write("stage/usr/lib/libcurand.so.10", nvidia_library().read_bytes())
    output("dpkg-deb", f"-Z{compression}", "-z1", "-b", "stage", "curand.deb")
    assert "sm_90" in assert_deb_agrees_with_dpkg("curand.deb")["summary"]["sass"]


@pytest.mark.parametrize("payload", ["w1.gzdio", "w0.xzdio", "w1.zstdio"])
def test_nvidias_library_is_found_in_what_rpmbuild_packs(payload):
    write("demo.spec", "Name: libcurand\nEpoch: 1\nVersion: 10.3.9.90\nRelease: 1\nSummary: cuRAND\n"
                       "License: Proprietary\nVendor: NVIDIA\nRequires: cuda-toolkit >= 12\n%description\ncuRAND\n"
                       f"%install\ninstall -D {nvidia_library()} %{{buildroot}}/opt/libcurand.so.10\n"
                       "ln %{buildroot}/opt/libcurand.so.10 %{buildroot}/opt/libcurand.so\n%files\n/opt/*\n")
    settings = [f"_topdir {Path.cwd()}", f"_binary_payload {payload}", "__os_install_post %{nil}",
                "_build_id_links none", "debug_package %{nil}"]
    output("rpmbuild", "-bb", *(f"--define={each}" for each in settings), "demo.spec")
    [path] = Path("RPMS").rglob("*.rpm")
    report = scan(path)
    [package] = report["packages"]
    assert f"{package['name']} {package['version']} {package['license']}" \
        == output("rpm", "-qp", "--qf=%{NAME} %{EVR} %{LICENSE}", path)
    assert package["requirements"] == sorted({each for each in output("rpm", "-qpR", path).splitlines()
                                              if not each.startswith("rpmlib(")})
    assert list(binaries(report).values()) == list(binaries(scan(nvidia_library())).values())
    assert sum("file" in each for each in report["volumes"][0]["nodes"]) == 2 and report["unread"] == []


@pytest.mark.parametrize("requirement", [CURAND, RUNTIME])
def test_a_windows_wheel_agrees_with_objdump_and_cuobjdump(requirement):
    report, directory = scan(real_wheel(requirement, "win_amd64")), unpacked(requirement, "win_amd64")
    [package] = report["packages"]
    assert (f"{package['name']}=={package['version']}", package["tags"]) == (requirement, ["py3-none-win_amd64"])
    [path] = directory.rglob("*.dll")
    file = file_named(report, path.name)
    assert (file["format"], file["machine"]) == ("pe", "x86_64")
    assert [each["soname"] for each in file["needs"]] \
        == re.findall(r"DLL Name: (\S+)", output("x86_64-linux-gnu-objdump", "-p", path))

    # cuobjdump for Linux reads no PE file, so the section is moved into an ELF object for it.
    listing = ""
    if requirement == CURAND:
        output("x86_64-linux-gnu-objcopy", "-O", "binary", "-j", ".nv_fatb", path, "section")
        output("x86_64-linux-gnu-objcopy", "-I", "binary", "-O", "elf64-x86-64", "--rename-section=.data=.nv_fatbin",
               "section", "section.o")
        listing = output(cuda_tools("12.9") / "cuobjdump", "-all", "-lelf", "section.o")
    assert {each["arch"]: each["count"] for each in file["device_code"] if each["kind"] == "sass"} \
        == Counter(re.findall(r"(sm_\w+)\.cubin", listing))
    assert bool(file["device_code"]) == (requirement == CURAND)


def test_a_program_that_an_old_patchelf_rewrote_is_whole():
    assert file_named(scan(real_wheel("triton==2.0.0")), "/ptxas")["needs"]


def test_erlangs_own_applications_are_read_as_erlang_reads_them():
    program = ('[begin {ok, [{application, N, K}]} = file:consult(F),'
               ' io:format("~s ~s~n", [N, proplists:get_value(vsn, K)]) end'
               ' || F <- filelib:wildcard(code:lib_dir() ++ "/*/ebin/*.app")],'
               ' io:format("~s", [code:lib_dir()]), halt().')
    *applications, directory = output("erl", "-noshell", "-eval", program).splitlines()
    report = scan(directory)
    assert sorted(f"{each['name']} {each['version']}" for each in report["packages"]) == sorted(applications)
    assert report["packages"][file_named(report, "/crypto.so")["package"]]["name"] == "crypto"
