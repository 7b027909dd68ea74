"""A wheel's tags, version label and requirements against what its binaries need."""
import pytest

from tests.support import build
from tests.support.gpu import INSUFFICIENT_DRIVER
from tests.support.loading import elf_extension, elf_library, from_nvidia, only, summary, versioned
from tests.support.run import check
from tests.support.shared_object import Import

JITLINK, LOG_SIZE = "libnvJitLink.so.12", "__nvJitLinkGetErrorLogSize_12_9"


def needing(node, soname="libc.so.6"):
    return {"demo/_C.so": elf_extension(soname, imports=[Import("newer", node, soname)])}


def tagged(files, platform):
    return build.wheel(files, tag=f"cp312-abi3-{platform}")


@pytest.mark.parametrize("files, false, true", [
    (needing("GLIBC_2.34"), "manylinux_2_28_x86_64", "manylinux_2_34_x86_64"),
    (needing("GLIBC_2.27"), "manylinux2014_x86_64.manylinux_2_28_x86_64", "linux_x86_64"),
    (needing("GLIBC_ABI_DT_RELR"), "manylinux_2_35_x86_64", "manylinux_2_36_x86_64"),
    (needing("GLIBCXX_3.4.30", "libstdc++.so.6"), "manylinux_2_28_x86_64", "manylinux_2_35_x86_64"),
    (needing("GLIBC_2.2.5"), "musllinux_1_2_x86_64", "manylinux1_x86_64"),
    (needing("GLIBC_2.2.5"), "manylinux2014_aarch64", "manylinux2014_x86_64"),
    (needing("GLIBC_2.2.5"), "any", "linux_x86_64"),
])
def test_a_platform_tag_must_hold(files, false, true):
    assert false.split(".")[0] in only(check(tagged(files, false), code=1), "false-label")["message"]
    assert summary(check(tagged(files, true))) == []


def test_a_tag_is_a_warning_where_it_cannot_hurt_or_the_build_did_not_give_it():
    only(check(tagged(needing("GLIBC_2.17"), "manylinux1_x86_64")), "false-label", "warning")
    renamed = tagged(needing("GLIBC_2.34"), "linux_x86_64").rename("demo-1.0-cp312-abi3-manylinux1_x86_64.whl")
    only(check(renamed), "false-label", "warning")
    tool = elf_library(needs=["libc.so.6"], imports=[Import("newer", "GLIBC_2.34", "libc.so.6")])
    only(check(tagged({"demo/_C.so": elf_extension(), "demo/plugin.so": tool}, "manylinux2014_x86_64")), "false-label",
         "warning")


def test_a_wheel_may_carry_a_helper_for_another_cpu():
    files = {"demo/_C.so": elf_extension(), "demo/attach_arm.so": elf_library(machine="aarch64")}
    assert summary(check(tagged(files, "manylinux2014_x86_64"))) == []


def test_a_cuda_label_must_name_the_runtime_s_major():
    files = {"demo/_C.so": elf_extension("libcudart.so.13", "libcurand.so.10")}
    finding = only(check(build.wheel(files, version="1.0+cu121"), code=1), "false-label")
    assert finding["message"] == "needs libcudart.so.13, of CUDA 13, but the version 1.0+cu121 promises CUDA 12.1"
    for version in ["1.0+cu130", "1.0+cu13torch2.9", "1.0+cpu", "1.0"]:
        assert summary(check(build.wheel(files, version=version))) == []
    bundled = {**files, "demo/libcudart.so.13": versioned("libcudart.so.13")}
    finding = only(check(build.wheel(bundled, version="1.0+cu121"), code=1), "false-label")
    assert finding["predicts"] == INSUFFICIENT_DRIVER
    older = {"demo/_C.so": elf_extension("libcudart.so.11.0"), "demo/libcudart.so.11.0": versioned("libcudart.so.11.0")}
    assert summary(check(build.wheel(older, version="1.0+cu121"))) == []


USER = {"demo/_C.so": elf_extension(JITLINK, imports=from_nvidia(JITLINK, LOG_SIZE))}


def test_a_cuda_label_must_reach_the_minor_of_each_symbol():
    only(check(build.wheel(USER, version="1.0+cu128"), code=1), "false-label")
    assert summary(check(build.wheel(USER, version="1.0+cu129"))) == []
    assert summary(check(build.wheel(USER, version="1.0+cu12"))) == []


def test_a_lower_bound_must_reach_the_floor():
    finding = only(check(build.wheel(USER, requires=["nvidia-nvjitlink-cu12>=12.0"]), code=1), "false-label")
    assert finding["fix"] == "raise the bound to 12.9: nvidia-nvjitlink-cu12>=12.9"
    assert finding["predicts"] == f"undefined symbol: {LOG_SIZE}"


@pytest.mark.parametrize("requirement, severity", [
    ("nvidia-nvjitlink-cu12>=12.9,<13", None), ("nvidia-nvjitlink-cu12 (==12.9.86)", None),
    ("nvidia-nvjitlink-cu12==12.9.*", None), ('nvidia-nvjitlink-cu12>=12.0; sys_platform == "win32"', None),
    ("nvidia_nvjitlink_cu12~=12.8.0", "error"), ("nvidia-nvjitlink-cu12<13,>=12", "error"),
    ("nvidia-nvjitlink-cu12", "warning"), ("nvidia-nvjitlink-cu12>=12.0; extra == 'cuda'", "warning"),
    ("cuda-toolkit[cublas,nvjitlink]==12.*", "error"), ("cuda-toolkit[nvjitlink]>=12.9,<13", None),
    ("cuda-toolkit[cublas]==12.*", None),
])
def test_requirements_are_read_as_people_write_them(requirement, severity):
    report = check(build.wheel(USER, requires=[requirement]), code=int(severity == "error"))
    assert [each[0] for each in summary(report)] == ([severity] if severity else [])


def test_a_requirement_must_be_for_the_cuda_that_is_needed():
    files = {"demo/_C.so": elf_extension("libcudart.so.12")}
    only(check(build.wheel(files, requires=["nvidia-cuda-runtime-cu11"]), code=1), "false-label")
    assert summary(check(build.wheel(files, requires=["nvidia-cuda-runtime-cu12"]))) == []


@pytest.mark.parametrize("options, false, true", [
    ({"needs": ["libcudart.so.13"]}, {"version": "1.0+cu121"}, {"version": "1.0+cu130"}),
    ({"needs": [JITLINK], "imports": from_nvidia(JITLINK, LOG_SIZE)},
     {"requires": ["nvidia-nvjitlink-cu12>=12.0"]}, {"requires": ["nvidia-nvjitlink-cu12>=12.9"]}),
    ({}, {"tag": "py3-none-linux_aarch64"}, {"tag": "py3-none-linux_x86_64"}),
])
def test_a_wheel_of_plain_libraries_is_held_to_its_labels(options, false, true):
    files = {"demo/libdemo.so": elf_library(**options)}
    only(check(build.wheel(files, **false), code=1), "false-label")
    assert summary(check(build.wheel(files, **true))) == []


def test_alternatives_that_all_break_a_tag_do_not_excuse_each_other():
    new = needing("GLIBC_2.34")["demo/_C.so"]
    files = {"demo/k_cuda118.so": new, "demo/k_cuda124.so": new}
    report = check(tagged(files, "manylinux_2_28_x86_64"), code=1)
    assert summary(report) == [("error", "false-label", "glibc 2.34")] * 2
    assert summary(check(tagged({**files, "demo/k_cuda118.so": elf_extension()}, "manylinux_2_28_x86_64"))) == []


def test_a_library_s_own_bound_makes_up_for_a_loose_toolkit():
    requires = ["cuda-toolkit[nvjitlink]==12.*", "nvidia-nvjitlink-cu12>=12.9"]
    assert summary(check(build.wheel(USER, requires=requires))) == []
