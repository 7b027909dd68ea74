"""Where the loader looks and what libc defines, as that differs with the release, the CPU and the root."""
import json

import pytest

from tests.support.build import calling, defining, extension, library, tree, wheel, write
from tests.support.loading import SITE, elf_extension, elf_library, glibc, only, summary, system, system_image
from tests.support.run import check, cuvet
from tests.support.shared_object import PIE, Import

LIBS = "usr/lib/x86_64-linux-gnu"
MODULE = f"{SITE}/_C.so"
DEFINER = elf_library("libd.so", exports=["f"])


def image(files, release="2.36", **options):
    return system_image({f"{LIBS}/libc.so.6": glibc(f"GLIBC_{release}"), **files}, **options)


@pytest.mark.parametrize("subdirectory, searching, passing_over", [
    ("tls", "2.36", "2.37"), ("x86_64", "2.36", "2.37"), ("tls/x86_64", "2.27", "2.41"),
    ("glibc-hwcaps/x86-64-v2", "2.33", "2.32")])
def test_subdirectories_come_and_go(subdirectory, searching, passing_over):
    files = {MODULE: elf_extension("libd.so", imports=["f"], runpath="/opt"), f"opt/{subdirectory}/libd.so": DEFINER,
             "opt/libd.so": elf_library("libd.so")}
    assert summary(check(image(files, searching))) == []
    only(check(image(files, passing_over), code=1), "missing-symbol")


@pytest.mark.parametrize("level, code", [(None, 1), (3, 1), (4, 0)])
def test_the_cpu_s_level_picks_among_hwcaps(level, code):
    files = {MODULE: elf_extension("libd.so", runpath="/opt"), "opt/glibc-hwcaps/x86-64-v4/libd.so": DEFINER}
    check(image(files), "--target", write("t.json", json.dumps({"machine": "x86_64", "x86_level": level})), code=code)


@pytest.mark.parametrize("runpath, directory", [("/$ORIGIN/lib", f"{SITE}/lib"), ("/opt$ORIGIN", f"opt/{SITE}")])
def test_origin_is_expanded_inside_a_path(runpath, directory):
    files = {MODULE: elf_extension("libd.so", runpath=runpath), f"{directory}/libd.so": DEFINER}
    assert summary(check(image(files))) == []


def test_a_filter_s_library_defines_symbols_and_must_be_there():
    files = {MODULE: elf_extension("libfilter.so", imports=["f"]),
             f"{LIBS}/libfilter.so": library("int g;", soname="libfilter.so", flags=["-Wl,-F,libd.so", "-nostdlib"])}
    assert summary(check(image({**files, f"{LIBS}/libd.so": DEFINER}))) == []
    assert only(check(image(files), code=1), "missing-library")["subject"] == "libd.so"


@pytest.mark.parametrize("files, code", [({"opt/libd.so": DEFINER}, 0), ({}, 1),
                                         ({"opt/libd.so": elf_library(exports=["f"], flags_1=PIE)}, 1)],
                         ids=["sound", "absent", "refused"])
def test_the_loader_goes_on_without_an_auxiliary_library_or_a_preload(files, code):
    expected = [("error", "missing-symbol", "f")] * code
    for user in ({MODULE: elf_extension(auxiliaries=["libd.so"], imports=["f"], runpath="/opt")},
                 {MODULE: elf_extension(imports=["f"]), "etc/ld.so.preload": "/opt/libd.so\n"}):
        assert summary(check(image({**user, **files}), code=code)) == expected


@pytest.mark.parametrize("release, code", [("2.36", 1), ("2.41", 0)])
def test_a_provider_without_versions_stops_only_older_loaders(release, code):
    files = {MODULE: elf_extension("libd.so", imports=[Import("f", "V1", "libd.so")]), f"{LIBS}/libd.so": DEFINER}
    assert summary(check(image(files, release), code=code)) == [("error", "missing-version", "V1")] * code


def test_a_version_node_without_a_number_has_a_release():
    libc = library(defining("mark"), soname="libc.so.6", node="GLIBC_ABI_GNU2_TLS", flags=["-nostdlib"])
    write("_C.so", extension(calling("mark"), links=[libc], flags=["-nostdlib"]))
    assert only(check("_C.so", "--glibc", "2.28", code=1), "missing-version")["subject"] == "GLIBC_ABI_GNU2_TLS"
    backported = only(check("_C.so", "--glibc", "2.41"), "missing-version", "warning")
    assert "distributions differ" in backported["details"][-1]
    assert summary(check("_C.so", "--glibc", "2.43")) == []


def test_shm_open_needs_librt_below_2_34():
    write("_C.so", elf_extension("libc.so.6", imports=["shm_open"]))
    assert only(check("_C.so", "--glibc", "2.33", code=1), "missing-symbol")["fix"] == "link it with -lrt"
    assert summary(check("_C.so", "--glibc", "2.34")) == []
    write("_C.so", elf_extension("libc.so.6", "librt.so.1", imports=["shm_open"]))
    assert summary(check("_C.so", "--glibc", "2.17")) == []


@pytest.mark.parametrize("minor, severities", [(28, ["warning"]), (34, [])])
def test_a_tag_says_which_libc_an_unversioned_import_may_meet(minor, severities):
    path = wheel({"demo/_C.so": elf_extension("libc.so.6", imports=["shm_open"])},
                 tag=f"cp312-abi3-manylinux_2_{minor}_x86_64")
    assert [each[0] for each in summary(check(path))] == severities


def test_an_assumed_libc_defines_only_what_glibc_does():
    assert summary(check(write("_C.so", elf_extension("libc.so.6", imports=["malloc", "cos", "dlopen"])))) == []
    only(check(write("_C.so", elf_extension("libc.so.6", imports=["forgotten"])), code=1), "missing-symbol")
    write("_C.so", elf_extension("libc.so.6", imports=["strlcpy"]))
    only(check("_C.so", "--glibc", "2.37", code=1), "missing-symbol")
    assert summary(check("_C.so", "--glibc", "2.38")) == []


def test_a_glibc_that_is_newer_than_the_table_is_taken_on_trust():
    report = check(write("_C.so", elf_extension("libc.so.6", imports=["newfangled"])), "--glibc", "2.60")
    assert summary(report) == [] and "newfangled" in " ".join(report["assumptions"])


def test_capture_reads_the_cpu_s_level_and_leaves_a_sysroot_s_pages_unsaid():
    tree("root", {**system(), "proc/cpuinfo": "flags\t\t: sse2 cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3 avx\n"})
    captured = cuvet("targets", "--capture", "--sysroot", "root").json
    assert captured["x86_level"] == 2 and "page_size" not in captured
