"""
Small look-alikes of NVIDIA's binaries, with the names, strings and instructions by which the real ones are known.
Each function returns bytes, and passes further options to build.library. tests/conformance checks the real ones.
"""
from tests.support import build

# The inner function in which cudart gives its version, and the one in which a part of cuDNN 9 checks its caller's.
_CUDART_CODE = {
    "x86_64": "test %rdi, %rdi; je 1f; movl ${0}, (%rdi); xor %eax, %eax; 1: ret",
    "aarch64": "mov x1, x0; cbz x0, 1f; mov w2, #{0}; mov w0, #0; str w2, [x1]; 1: ret",
}
_CUDNN_CODE = {
    "x86_64": "mov $1002, %eax; cmp ${0}, %edi; je 1f; 1: ret",
    "aarch64": "nop; sub w0, w0, #{1}, lsl #12; subs w0, w0, #{2}; b.eq 1f; mov w0, #1002; 1: ret; .fill 8, 4, 0",
}


def _parts(version):
    return [int(part) for part in version.split(".")]


def _packed(version, major):
    first, minor, patch = _parts(version)[:3]
    return first * major + minor * 100 + patch


def _cuda(version):
    major, minor = _parts(version)[:2]
    return major * 1000 + minor * 10


def assembly(code):
    return f'__asm__(".pushsection .text; .balign 4; {code}; .popsection");\n'


def texts(*strings):
    return "".join(f'__attribute__((used)) static const char text_{each.encode().hex()}[] = "{each}";\n'
                   for each in strings)


def returning(name, number):
    return f"long {name}(void) {{ return {number}; }}\n"


def banner(version):
    major, minor = _parts(version)[:2]
    return f"Cuda compilation tools, release {major}.{minor}, V{version}"


def static_cudart(version, machine="x86_64"):
    """Source that makes any library look as if cudart, of a version such as "12.8", had been linked into it."""
    return texts("/cudart.shm.%x.%x.%llx") + assembly(_CUDART_CODE[machine].format(_cuda(version)))


def _library(name, source, options, cuda=None):
    source += options.pop("source", "")
    if cuda:
        source += static_cudart(cuda, options.get("machine", "x86_64"))
    return build.library(source, **{"soname": name, "node": name, **options})


def cudart(version, **options):
    major = _parts(version)[0]
    name = f"libcudart.so.{'11.0' if major == 11 else major}"
    return _library(name, build.defining("cudaMalloc", "cudaRuntimeGetVersion"), options, version)


def cudnn(part, version, cuda="12.6", **options):
    """A part of cuDNN 9: "graph", "ops", "cnn", "adv", "heuristic", "engines_precompiled", or "" for libcudnn."""
    number = _packed(version, 10000)
    if not part:
        return _library("libcudnn.so.9", build.defining("cudnnGetVersion") + texts("libcudnn_graph.so"), options)
    if part == "graph":
        source = returning("cudnnGetVersion", number) + returning("cudnnGetCudartVersion", _cuda(cuda))
    else:
        source = assembly(_CUDNN_CODE[options.get("machine", "x86_64")].format(number, number >> 12, number & 0xfff))
    return _library(f"libcudnn_{part}.so.9", source, options, cuda)


def cublaslt(version, cuda="12.8", **options):
    source = returning("cublasLtGetVersion", _packed(version, 10000))
    return _library(f"libcublasLt.so.{_parts(version)[0]}", source, options, cuda)


def cublas(major, cuda="12.8", **options):
    return _library(f"libcublas.so.{major}", build.defining("cublasCreate_v2"), options, cuda)


def math_library(name, version, cuda="12.8", **options):
    """cufft, curand, cusolver or cusparse, whose function has the very shape of cudart's."""
    code = _CUDART_CODE[options.get("machine", "x86_64")].format(_packed(version, 1000))
    function = f"{name}GetVersion"
    source = assembly(f".globl {function}; .type {function}, %function; {function}: {code}; "
                      f".size {function}, . - {function}")
    return _library(f"lib{name}.so.{_parts(version)[0]}", source, options, cuda)


def nvrtc(version, **options):
    source = build.defining("nvrtcCompileProgram") + texts(banner(version))
    return _library(f"libnvrtc.so.{_parts(version)[0]}", source, options)


def with_properties(name, function, version, cuda="12.8", **options):
    """A library such as nvJPEG, whose function gives one part of its version at a time."""
    cases = " ".join(f"case {kind}: *value = {part}; return 0;" for kind, part in enumerate(_parts(version)[:3]))
    source = f"int {function}(unsigned kind, int *value) {{ switch (kind) {{ {cases} }} return 2; }}"
    return _library(f"lib{name}.so.{_parts(version)[0]}", source, {"flags": ["-O2"], **options}, cuda)


def nvjpeg(version, **options):
    return with_properties("nvjpeg", "nvjpegGetProperty", version, **options)


def program(*strings, **options):
    return build.library(texts(*strings) + "int main(void) { return 0; }", shared=False, **options)


def ptxas(version, **options):
    return program("Ptx optimizing assembler", banner(version), **options)


def cuobjdump(version, **options):
    return program("fat binary listing tool", banner(version), **options)


def nvdisasm(version, **options):
    return program("CUDA disassembler", banner(version), **options)


def stub_driver(**options):
    source = returning("cuInit", 34) + returning("cuDriverGetVersion", 34)
    return _library("libcuda.so.1", source, {"node": None, **options})


def driver(**options):
    source = build.defining("cuInit", "cuDriverGetVersion") + texts("CUDA_CACHE_MAXSIZE")
    return _library("libcuda.so.1", source, {"node": None, **options})
