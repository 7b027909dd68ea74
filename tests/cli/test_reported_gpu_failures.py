"""Failures that people reported, each rebuilt small, and each beside its repaired twin."""
import json

import pytest

from tests.support.build import calling, extension, fake, fatbin, image, library, wheel, write
from tests.support.gpu import (INVALID_IMAGE, JIT_FAILED, NO_KERNEL_IMAGE, UNSUPPORTED_PTX, compiled, faults, only, ptx,
                               recorded)
from tests.support.run import check, cuvet, findings, scan
from tests.support.samples import gpu_wheel


def arm(targets):
    return write("libk.so", library(machine="aarch64", units=[targets]))


def test_a_server_build_has_nothing_for_orin():
    finding = only(check(arm("50 60 70 80 90 p90"), "--target", "jetson-orin-nano:6.0", code=1))
    assert (finding["rule"], finding["severity"], finding["predicts"]) == ("no-kernel-image", "error", NO_KERNEL_IMAGE)
    assert finding["message"] == \
        "has sm_50 60 70 80 90 and compute_90; this JetPack needs sm_87 exactly, or PTX up to compute_87"
    assert "-gencode arch=compute_87,code=sm_87" in finding["fix"]
    assert not findings(check(arm("50 60 70 80 87 90 p90"), "--target", "jetson-orin-nano:6.0"))


def test_the_oldest_target_is_above_the_gpu():
    assert only(check(gpu_wheel("52 60 70 80 p80"), "--sm", "5.0", code=1))["rule"] == "no-kernel-image"
    assert not findings(check(gpu_wheel("50 52 60 70 80 p80"), "--sm", "5.0"))


def test_an_ampere_build_on_a_pascal_card():
    report = check(gpu_wheel("80"), "--target", "gtx-1080:495", code=1)
    assert only(report, severity="error")["rule"] == "no-kernel-image"
    assert not findings(check(gpu_wheel("61 80"), "--target", "gtx-1080:550"))
    assert not findings(check(gpu_wheel("61 80"), "--target", "gtx-1080:495"), severity="error")


def test_ptx_from_a_toolkit_newer_than_the_driver():
    finding = only(check(gpu_wheel("70 p70"), "--sm", "8.6", "--driver", "12.3", code=1))
    assert (finding["rule"], finding["predicts"]) == ("ptx-too-new", UNSUPPORTED_PTX)
    assert "ISA 8.4" in finding["message"] and "ISA 8.3" in finding["message"] and "550" in finding["fix"]
    assert not faults(check(gpu_wheel("70 p70"), "--sm", "8.6", "--driver", "12.4"))
    assert not findings(check(gpu_wheel("70 80 p70"), "--sm", "8.6", "--driver", "12.3"))


def test_a_program_with_ptx_in_an_unterminated_string():
    def program(text):
        source = (f'__asm__(".pushsection .rodata\\n.ascii " {json.dumps(json.dumps(text + "next string"))} '
                  '"\\n.popsection"); void _start(void) {}')
        return write("app", library(source, machine="aarch64", shared=False, flags=["-nostdlib"]))

    finding = only(check(program(ptx("7.4", 61)), "--target", "jetson-nano:4.6", code=1))
    assert (finding["rule"], finding["severity"], finding["predicts"]) == ("no-kernel-image", "error", JIT_FAILED)
    assert "compute_61" in finding["message"] and "sm_53" in finding["fix"]
    assert all("7.4" in finding[key] and "6.5" in finding[key] for key in ("message", "fix"))
    half_repaired = only(check(program(ptx("7.4", 53)), "--target", "jetson-nano:4.6", code=1))
    assert (half_repaired["rule"], half_repaired["predicts"]) == ("ptx-too-new", JIT_FAILED)
    assert not faults(check(program(ptx("6.5", 53)), "--target", "jetson-nano:4.6"))


def test_a_wheel_built_for_the_default_architecture_alone():
    report = check(gpu_wheel("75"), "--sm", "7.5;8.0;8.6;12.0", code=1)
    assert [each["target"] for each in findings(report, "no-kernel-image", "error")] == ["sm_80", "sm_86", "sm_120"]
    assert not findings(check(gpu_wheel("75 80 120"), "--sm", "7.5;8.0;8.6;12.0"))


def test_one_library_of_two_was_built_for_fewer_gpus():
    def both(second):
        return wheel({"demo/a.so": library(units=["80 90"]), "demo/b.so": library(units=[second])})

    assert faults(check(both("80"), "--sm", "90", code=1)) == [("no-kernel-image", "error", "b.so")]
    assert not findings(check(both("80 90"), "--sm", "90"))


def test_arch_specific_ptx_serves_no_later_gpu():
    old, new = gpu_wheel("80 90a p90", directory="old"), gpu_wheel("80 90a p90a", directory="new")
    assert only(check(old, "--sm", "120"))["rule"] == "jit-required"
    assert only(check(new, "--sm", "120", code=1))["rule"] == "no-kernel-image"
    cuvet("diff", old, new, "--sm", "120", code=1)


def test_one_source_file_relies_on_ptx_that_is_too_new():
    path = write("libk.so", library(units=[fatbin("80 90", "12.9"), fatbin("80 p80", "12.9", "kernel_b")]))
    finding = only(check(path, "--sm", "90", "--driver", "12.8", code=1))
    assert (finding["rule"], finding["severity"], finding["kernels"]) == ("ptx-too-new", "error", ["kernel_b"])
    assert not faults(check(path, "--sm", "90", "--driver", "12.9"))


@pytest.mark.parametrize("target, runs", [("100", True), ("100f", True), ("100a", False)])
def test_family_and_arch_specific_targets_are_distinct(target, runs):
    assert scan(gpu_wheel(target))["summary"]["sass"] == [f"sm_{target}"]
    check(gpu_wheel(target), "--sm", "103", code=0 if runs else 1)
    check(gpu_wheel(target), "--sm", "100")


def test_ptx_that_a_device_link_left_behind_still_serves():
    path = write("libk.so", recorded("libk-cuda13.0-s80_p80-rdc.so"))
    assert scan(path)["summary"]["ptx"] == ["compute_80"]
    assert only(check(path, "--sm", "9.0;8.0+PTX"))["rule"] == "jit-required"
    check(write("libk.so", recorded("libk-cuda13.0-s80-rdc.so")), "--sm", "90", code=1)


def test_zstd_fatbins_need_a_newer_driver():
    finding = only(check(gpu_wheel(compiled("sm_90-size")), "--target", "h100:535", code=1))
    assert (finding["rule"], finding["predicts"]) == ("driver-too-old", INVALID_IMAGE)
    assert "550" in finding["fix"] and "--compress-mode=speed" in finding["fix"]
    assert not findings(check(gpu_wheel(compiled("sm_90-size")), "--target", "h100:550"))
    assert not findings(check(gpu_wheel(compiled("sm_90-speed")), "--target", "h100:535"))


def test_orin_takes_sm_80_only_from_jetpack_7_2():
    finding = only(check(arm("80 90 100 120"), "--target", "jetson-agx-orin:6.2", code=1))
    assert finding["rule"] == "no-kernel-image" and "JetPack 7.2" in finding["fix"]
    assert not findings(check(arm("80 90 100 120"), "--target", "jetson-agx-orin:7.2"))


def test_a_server_cublas_in_a_jetson_image_is_blamed_and_not_the_application():
    def with_cublas(targets):
        options = {"machine": "aarch64", "flags": ["-nostdlib"]}
        cublas = fake("libcublas.so.12", "cublasCreate_v2", units=[targets], **options)
        application = extension(calling("cublasCreate_v2"), units=["87"], links=[cublas], **options)
        return image([{"usr/lib/libcublas.so.12": cublas, "app/_C.so": application}], architecture="arm64")

    report = check(with_cublas("75 80 90"), "--target", "jetson-agx-orin:6.2", code=1)
    assert faults(report) == [("no-kernel-image", "error", "libcublas.so.12")]
    assert "JetPack" in only(report, "no-kernel-image")["fix"]
    assert not faults(check(with_cublas("87"), "--target", "jetson-agx-orin:6.2"))
