"""The wheels that take the most memory, with the largest libraries and the most symbols, stay under 128 MiB."""
import pytest

from tests.bench import measure
from tests.support import cache
from tests.support.run import PROGRAM

CUBLAS, CUSPARSELT = cache.NVIDIA_CU12[0], cache.NVIDIA_CU12[10]


@pytest.mark.parametrize("wheel", [cache.TENSORFLOW, cache.PADDLE, cache.TORCH, CUBLAS, CUSPARSELT])
@pytest.mark.parametrize("words", ["scan", "scan --format spdx", "check --target h100:580"])
def test_a_wheel_is_read_in_little_memory(wheel, words):
    run = measure.run(*PROGRAM, *words.split(), cache.real_wheel(wheel), "--jobs", 2)
    assert run.code in (0, 1)
    assert run.mebibytes < 128
