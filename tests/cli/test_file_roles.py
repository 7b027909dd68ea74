"""Which files decide whether an artifact runs on a GPU. scan, check, diff and policies take the same view."""
import pytest

from tests.support.archives import ar
from tests.support.build import (calling, defining, extension, fake, fatbin, library, tree, wheel, write, zip_bytes)
from tests.support.gate import changes, check_with, diff
from tests.support.gpu import altered, joined
from tests.support.judgement import H100, cover, errors, named_fatbin, program
from tests.support.loading import elf_library, system, system_image, versioned
from tests.support.run import check, cuvet, findings


def test_an_alternative_for_another_gpu_counts_in_no_command():
    for_hopper = {"demo/k_sm90.so": extension(units=["90"])}
    helper = library(defining("help"), soname="libhelp.so", units=[fatbin("80", kernel="kernel_h")])
    for_ampere = extension(calling("help"), units=["80"], links=[helper], flags=["-Wl,-rpath,$ORIGIN"])
    old = wheel(for_hopper)
    new = wheel({**for_hopper, "demo/k_sm80.so": for_ampere, "demo/libhelp.so": helper}, version="2.0")
    assert errors(check(new, "--sm", "90")) == []
    assert cover(new, "sm_90") == "native"
    assert changes(diff(old, new, "--sm", "90"), regression=True) == []


def test_an_archive_that_nothing_opens_counts_in_no_command():
    app = {"app/libnew.so": library(units=["90"], flags=["-nostdlib"])}
    left_over = {"tmp/old.zip": zip_bytes({"libold.so": library(units=["80"], flags=["-nostdlib"])})}
    old, new = system_image(app, path="old.tar"), system_image({**app, **left_over}, path="new.tar")
    assert errors(check(new, "--sm", "90")) == []
    assert cover(new, "sm_90") == "native"
    assert changes(diff(old, new, "--sm", "90"), regression=True) == []


def general_and_special():
    """As torchao 0.13.0."""
    return wheel({"demo/_C.abi3.so": extension(units=["80 86"]),
                  "demo/_C_cutlass_90a.abi3.so": extension(units=[fatbin("90a", kernel="kernel_g")])})


def test_a_module_for_particular_gpus_is_optional_beside_a_general_one():
    path = general_and_special()
    assert errors(check(path, "--target", "a100:580")) == []
    assert cover(path, "sm_80") != "none"


def test_a_general_module_is_not_excused_by_one_for_particular_gpus():
    path = general_and_special()
    assert errors(check(path, *H100, code=1)) == [("no-kernel-image", "_C.abi3.so")]
    assert cover(path, "sm_90") == "none"


def test_scan_names_the_file_that_takes_a_gpu_away():
    path = wheel({"demo/_C.so": extension(units=["75 80 90"]), "demo/_narrow.so": extension(units=["80 90"])})
    runs_on = cuvet("scan", path).out.split("Runs on\n")[1].split("\n\n")[0]
    assert cover(path, "sm_75") == "none" and "_narrow.so" in runs_on


def test_an_alternative_without_kernels_excuses_nothing():
    path = wheel({"demo/libk_cuda118.so": library(), "demo/libk_cuda128.so": library(units=["80 90"])})
    assert errors(check(path, "--sm", "7.5", code=1)) == [("no-kernel-image", "libk_cuda128.so")]


@pytest.mark.parametrize("majors, code", [([12], 1), ([11, 12], 0)], ids=["CUDA 12 alone", "both"])
def test_an_alternative_excuses_only_where_its_cuda_is_at_hand(majors, code):
    def build_for(major, targets):
        return library(calling("cudaFree"), units=[targets], links=[fake(f"libcudart.so.{major}", "cudaFree")],
                       flags=["-nostdlib"])

    path = wheel({"demo/libk_cuda118.so": build_for(11, "75 80"), "demo/libk_cuda124.so": build_for(12, "80 90")},
                 requires=["numpy"])
    runtimes = {f"usr/lib/libcudart.so.{each}": versioned(f"libcudart.so.{each}", "cudaFree") for each in majors}
    report = check(path, "--sysroot", tree("root", {**system(), **runtimes}), "--target", "t4:580", code=code)
    assert (("no-kernel-image", "libk_cuda124.so") in errors(report)) == bool(code)


@pytest.mark.parametrize("entry, severity", [("JNI_OnLoad", "error"), ("Java_demo_Native_run", "error"),
                                             ("run", "warning")])
def test_a_jni_library_is_a_root(entry, severity):
    path = system_image({"opt/jdk/bin/java": program(),
                         "app/libdemo.so": elf_library("libdemo.so", needs=["libgone.so.1"], exports=[entry])},
                        entrypoint=["/opt/jdk/bin/java"])
    found = findings(check(path, *H100, code=None), "missing-library", "error")
    assert [each["subject"] for each in found] == ["libgone.so.1"] * (severity == "error")


@pytest.mark.parametrize("own, expected", [("80 90 p90", [("no-kernel-image", "libdemo.so")]), ("75 80 90 p90", [])])
def test_the_kernels_of_a_static_nccl_do_not_stand_for_the_file(own, expected):
    """As in dmlc/xgboost#8493."""
    nccl = named_fatbin("75 80 86 90 100", "_Z21ncclDevKernel_Genericv")
    units = [nccl, *(fatbin(own, kernel=f"own_{number:04}") for number in range(12))]
    path = wheel({"demo/libdemo.so": library(units=units)})
    assert errors(check(path, "--target", "t4:580", code=len(expected))) == expected
    assert (cover(path, "sm_75") == "none") == bool(expected)


def test_an_archive_of_the_toolkit_is_not_the_build_s_gpu_code():
    """As cumm-cu120."""
    archive = ar({"cuda_device_runtime.o": library(units=["80 90 p90"], shared=False, flags=["-c"])})
    toolkit = {"demo/_C.abi3.so": extension(), "demo/lib/libcudadevrt.a": archive}
    finding, = findings(check_with({"require_gpu_code": True}, wheel(toolkit), *H100, code=1), severity="error")
    assert finding["subject"].startswith("require_gpu_code")
    check_with({"require_gpu_code": True}, wheel({**toolkit, "demo/_C.abi3.so": extension(units=["90"])}), *H100)


def test_a_diff_of_x86_code_ignores_jetsons():
    """As xformers 0.0.28.post3 to 0.0.29.post3: the PTX's ISA rose, and every desktop GPU has a cubin."""
    old, new = (write(f"{minor}/_C.so", extension(units=[joined(fatbin("80 90"), altered("p80", isa=(8, minor)))]))
                for minor in (1, 4))
    assert changes(diff(old, new), regression=True) == []
