"""A finding says why it arose, whose it is and what brought it, and its fix is one that the reader can follow."""
import pytest

from tests.support.build import container, extension, library, real_entries, tree, wheel, write
from tests.support.device import payload, zstd_fatbin
from tests.support.gate import check_with, validate
from tests.support.judgement import F_OF_LONG, H100, base_and_user, installed, text
from tests.support.loading import elf_extension, from_nvidia, only, system_image
from tests.support.run import check, findings

CONSTRUCTOR, VTABLE = "_ZN3c105ErrorC2El", "_ZTVN3c105ErrorE"


def test_the_symbols_that_one_library_lacks_are_one_block_with_plain_names():
    base, user = base_and_user(imports=[F_OF_LONG, CONSTRUCTOR, VTABLE])
    report = validate(check(user, "--with", base, code=1), "check")
    found = findings(report, "missing-symbol")
    assert sorted(each["subject"] for each in found) == sorted([F_OF_LONG, CONSTRUCTOR, VTABLE])
    assert found[0]["cause"] and len({each["cause"] for each in found}) == 1
    said = text(user, "--with", base, code=1)
    assert said.count("missing-symbol") == 1
    assert "c10::f" in said and "c10::Error::Error" in said and "vtable for c10::Error" in said


def test_faults_that_have_nothing_to_do_with_each_other_have_two_causes():
    base, user = base_and_user()
    other = wheel({"other/_C.so": extension(units=["80"])}, "other")
    found = findings(check(user, other, "--with", base, *H100, code=1), severity="error")
    assert len(found) == len({each["cause"] for each in found}) == 2


def test_with_several_targets_a_cause_appears_once_and_lists_them():
    base, user = base_and_user()
    words = [user, "--with", base, "--target", "a100:535", *H100]
    assert len({each["cause"] for each in findings(check(*words, code=1), "missing-symbol")}) == 1
    assert text(*words, code=1).count("missing-symbol") == 1

    said = text(wheel({"demo/_C.so": extension(units=["80"])}), "--sm", "7.5,8.0,9.0", code=1)
    assert said.count("no-kernel-image") == 1
    block = said[said.index("no-kernel-image"):]
    assert "sm_75" in block and "sm_90" in block


def test_a_false_label_is_not_said_of_each_gpu():
    path = wheel({"demo/_C.so": extension(units=["80 90"], machine="aarch64")}, tag="cp312-abi3-linux_x86_64")
    said = text(path, "--sm", "8.0,9.0", code=1)
    assert said.count("false-label") == 1
    assert not [line for line in said.splitlines() if line.split()[:2] in (["FAIL", "sm_80"], ["FAIL", "sm_90"])]


def test_a_finding_names_its_package():
    finding = only(check(wheel({"demo/_C.so": extension(units=["80"])}, "planner"), *H100, code=1), "no-kernel-image")
    assert "planner" in str(finding["package"]) and not finding.get("layer") and not finding.get("step")
    finding = only(check(write("_C.so", extension(units=["80"])), *H100, code=1), "no-kernel-image")
    assert not finding.get("package")


def test_a_finding_in_an_image_names_its_layer_and_step():
    planner = library(machine="aarch64", units=["80"], flags=["-nostdlib"])
    path = system_image({"app/libplanner.so": planner}, {"app/notes.txt": ""}, architecture="arm64")
    words = [path, "--target", "jetson-orin-nano:6.2"]
    finding = only(validate(check(*words, code=1), "check"), "no-kernel-image")
    assert (finding["layer"], finding["step"]) == (2, "RUN step 2")
    assert "RUN step 2" in text(*words, code=1)


def fix_for_hopper(*words):
    return only(check(*words, *H100, code=1), "no-kernel-image")["fix"]


def test_torch_s_variable_is_advised_only_for_a_file_that_links_torch():
    torch = library(soname="libtorch_cuda.so")
    assert "TORCH_CUDA_ARCH_LIST" in fix_for_hopper(write("_C.so", extension(units=["80"], links=[torch])))
    assert "TORCH_CUDA_ARCH_LIST" not in fix_for_hopper(write("libtorchlight.so", library(units=["80"])))


def test_compiler_flags_are_not_advised_for_a_package_that_was_installed():
    files = {"demo/_C.so": extension(units=["80"], flags=["-nostdlib"])}
    assert "-gencode" in fix_for_hopper(wheel(files))
    for path in tree("venv", installed(files, site="site-packages")), system_image(installed(files)):
        fix = fix_for_hopper(path)
        assert "-gencode" not in fix and "demo" in fix


@pytest.mark.parametrize("key", ["max_size", "max_gpu_code_size"])
def test_compression_is_advised_only_for_code_that_is_not_compressed(key):
    def fix(unit):
        return only(check_with({key: 100}, write("_C.so", extension(units=[unit])), code=1), "policy-violation")["fix"]

    entry = real_entries("12.4")["80"]
    assert "-compress-all" in fix(container(entry))
    assert "-compress-all" not in fix(zstd_fatbin(entry, payload(entry)))


def test_a_raised_lower_bound_keeps_the_upper_one():
    soname = "libnvJitLink.so.12"
    files = {"demo/_C.so": elf_extension(soname, imports=from_nvidia(soname, "__nvJitLinkGetErrorLogSize_12_9"))}
    fix = only(check(wheel(files, requires=["nvidia-nvjitlink-cu12>=12.0,<13"]), code=1), "false-label")["fix"]
    advised = fix[fix.index("nvidia-nvjitlink-cu12"):]
    assert ">=12.9" in advised and "<13" in advised
    assert findings(check(wheel(files, requires=[advised])), "false-label") == []
