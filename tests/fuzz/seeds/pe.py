from tests.support import build, host_files, nvidia


def seeds():
    for machine, bits in [(0x8664, 64), (0x14c, 32)]:
        yield host_files.plain_pe(machine, bits, delayed=["cudnn64_9.dll"],
                                  texts=["nvcuda.dll", nvidia.banner("12.8.93")],
                                  exports=["cufftGetVersion", "nvrtcCompileProgram"],
                                  description="NVIDIA CUDA Runtime, Version 12.8.90")
    yield host_files.plain_pe(units=[build.fatbin("p80"), build.fatbin("p90")], linked=[1])
