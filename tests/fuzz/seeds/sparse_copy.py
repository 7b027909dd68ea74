from tests.fuzz.seeds import elf
from tests.support import build, nvidia


def seeds():
    yield from elf.seeds()
    names = nvidia.texts("libcuda.so.1", "cublas", "dso_loader.cc", "libnccl.so.%d", "NCCL version 2.21.5+cuda12.4")
    yield build.library(names + nvidia.static_cudart("12.8"), units=["p80"], flags=elf.SMALL)
