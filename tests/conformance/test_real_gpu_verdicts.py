"""Real packages pass on GPUs that they run on, fail on those that they do not, and earn each of their warnings."""
import subprocess

import pytest

from tests.support import cache
from tests.support.gpu import NO_KERNEL_IMAGE, UNSUPPORTED_PTX, faults
from tests.support.run import check, findings

H100 = "h100:580"
GPU_RULES = {"no-kernel-image", "partial-coverage", "ptx-too-new", "jit-required", "driver-too-old", "wrong-machine"}

# The wheels of each project; the targets that it must pass on; and for each that it must fail on, the rule and a file.
PROJECTS = {
    "torch": ([cache.TORCH], [H100, "t4:535", "v100:550", "rtx-5090:570"],
              {"gtx-1080:580": ("no-kernel-image", "libtorch_cuda.so"),
               "a100:470": ("driver-too-old", "libtorch_cuda.so")}),
    "jax": (cache.JAX[:3], [H100, "t4:535"],
            {"k80:470": ("no-kernel-image", "xla_cuda_plugin.so"),
             "gh200:580": ("wrong-machine", "xla_cuda_plugin.so")}),
    "cupy": ([cache.CUPY], [H100, "t4:535"], {"k80:470": ("no-kernel-image", "cub.cpython-311-x86_64-linux-gnu.so")}),
    "vllm": ([cache.VLLM], [H100, "a100:535", "b200:570"],
             {"p100:580": ("no-kernel-image", "_C.abi3.so"), "h100:535": ("ptx-too-new", "_vllm_fa2_C.abi3.so")}),
    "bitsandbytes": ([cache.BITSANDBYTES], [H100, "a100:470", "rtx-5090:570"],
                     {"k80:470": ("no-kernel-image", "libbitsandbytes_cuda118.so")}),
}


def options(targets):
    return [f"--target={each}" for each in targets]


def on(report, target):
    return {"findings": [each for each in report["findings"] if each["target"] in (target, None)]}


@pytest.mark.parametrize("project", PROJECTS)
def test_wheels_pass_and_fail_where_they_should(project):
    requirements, passes, fails = PROJECTS[project]
    report = check(*map(cache.real_wheel, requirements), *options([*passes, *fails]), code=1)
    for target in passes:
        assert not findings(on(report, target), severity="error")
    for target, (rule, name) in fails.items():
        assert (rule, "error", name) in faults(on(report, target))


@pytest.mark.parametrize("requirement", cache.JAX_FOR_AARCH64)
def test_the_aarch64_wheels_of_jax_0_4_30_have_nothing_for_orin(requirement):
    report = check(cache.real_wheel(requirement, "aarch64"), *options(["jetson-orin-nano:6.0", "gh200:550"]), code=1)
    errors = findings(report, "no-kernel-image", "error")
    assert errors and not findings(on(report, "gh200:550"), severity="error")
    for error in errors:
        assert (error["target"], error["predicts"]) == ("jetson-orin-nano:6.0", NO_KERNEL_IMAGE)
        assert "sm_50 60 70 80 90 and compute_90" in error["message"]
        assert "add sm_87 to --cuda_compute_capabilities" in error["fix"]


def test_cublas_needs_no_newer_driver_for_the_zstd_code_that_it_keeps_for_blackwell():
    cublas = cache.real_wheel(cache.NVIDIA_CU12[0])
    assert not findings(check(cublas, "--driver", "535"), severity="error")


@pytest.fixture(scope="module")
def environment():
    """One site-packages with all five projects and NVIDIA's wheels, and its report."""
    path = cache.installed("five-projects", [cache.TORCH, cache.TRITON, *cache.NVIDIA_CU12, *cache.JAX, cache.CUPY,
                                             cache.VLLM, cache.BITSANDBYTES])
    return check(path, *options([H100, "h100:535", "gtx-1080:580", "a100:470"]), code=1)


def test_installed_together_they_give_no_error_on_an_h100(environment):
    assert not findings(on(environment, H100), severity="error")
    assert not [each for each in on(environment, H100)["findings"] if each.get("undecided")]


def test_installed_together_they_fail_where_they_should(environment):
    assert {each["predicts"] for each in findings(on(environment, "h100:535"), severity="error")} == {UNSUPPORTED_PTX}
    assert ("no-kernel-image", "error", "libtorch_cuda.so") in faults(on(environment, "gtx-1080:580"))
    for name in "libcudnn_ops.so.9", "libcublas.so.12", "xla_cuda_plugin.so":
        assert ("driver-too-old", "error", name) in faults(on(environment, "a100:470"))


def test_each_gpu_warning_on_an_h100_names_kernels_that_cuobjdump_finds_no_code_for(environment):
    warnings = [each for each in findings(on(environment, H100), severity="warning") if each["rule"] in GPU_RULES]
    assert [(each["rule"], each["path"].split("site-packages/")[1]) for each in warnings] == \
        [("partial-coverage", "vllm/_C.abi3.so")]

    def dump(*words):
        command = [cache.cuda_tools("12.9") / "cuobjdump", *words, warnings[0]["path"]]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    has_code = dump("-res-usage", "-arch=sm_90") + dump("-res-usage", "-arch=sm_90a") + dump("-ptx")
    for_ampere = dump("-res-usage", "-arch=sm_80")
    assert warnings[0]["kernels"]
    for name in (kernel.split("::")[-1] for kernel in warnings[0]["kernels"]):
        assert name in for_ampere and name not in has_code
