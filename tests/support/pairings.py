"""Real packages in real environments, and what Python says when it loads each as the package's own code does."""
import os
import subprocess
from collections import namedtuple

from tests.support import cache

NUMPY_1, NUMPY_2 = "numpy==1.26.4", "numpy==2.2.6"
CUDNN_8 = "nvidia-cudnn-cu12==8.9.7.29"

# torch 2.5.1 has the old C++ ABI and 2.8.0 the new one. Both load with the libraries of CUDA 12.8, so they share them.
ENVIRONMENTS = {
    "torch-2.5.1": ["torch==2.5.1", NUMPY_1, *cache.NVIDIA_CU12],
    "torch-2.8.0": [cache.TORCH, NUMPY_2, *cache.NVIDIA_CU12],
    "numpy-1": [NUMPY_1],
    "numpy-2": [NUMPY_2],
    "cudnn-8": [NUMPY_1, CUDNN_8, cache.NVIDIA_CU12[0]],
}
TORCHES, NUMPYS = ["torch-2.5.1", "torch-2.8.0"], ["numpy-1", "numpy-2"]

PRELUDE = """
import ctypes, glob, importlib.util, os, sys

def load(pattern):
    import torch
    paths = sorted(glob.glob(pattern))
    assert paths, pattern
    for path in paths:
        torch.ops.load_library(path)

def module(name, pattern):
    spec = importlib.util.spec_from_file_location(name, glob.glob(os.path.abspath(pattern))[0])
    spec.loader.exec_module(importlib.util.module_from_spec(spec))
"""

# It has a build for each FFmpeg, and takes the first that loads.
TORCHCODEC = """
for core in sorted(glob.glob("torchcodec/libtorchcodec_[cd][oe][rc]*.so"), reverse=True):
    try:
        load(core)
        load(f"torchcodec/libtorchcodec_custom_ops{core[-4]}.so")
        sys.exit(0)
    except OSError as error:
        print(error, error.__cause__)
sys.exit(1)
"""

# cuDNN opens its parts at the first call, before it looks for a GPU.
CTRANSLATE2 = """
module("_ext", "ctranslate2/_ext.*.so")
ctypes.CDLL(glob.glob("ctranslate2.libs/libcudnn*")[0]).cudnnCreate(ctypes.byref(ctypes.c_void_p()))
"""

# A provider that cannot be loaded is only logged. One that loads asks for a GPU, and may crash without one.
ONNXRUNTIME = """
import re, subprocess
use = 'import numpy, onnxruntime; onnxruntime.OrtValue.ortvalue_from_shape_and_type([1], numpy.float32, "cuda")'
said = subprocess.run([sys.executable, "-c", use], env={**os.environ, "LD_DEBUG": "libs"}, stderr=subprocess.PIPE,
                      text=True, errors="replace").stderr
print(*(line for line in said.splitlines() if not re.match(r" *\\d+:", line)))
sys.exit(not re.search("calling init: .*providers_cuda", said))
"""

Project = namedtuple("Project", "versions environments probe")
PROJECTS = {
    "torchvision": Project("0.19.1 0.20.1 0.21.0 0.22.0 0.23.0 0.24.0", TORCHES, 'load("torchvision/*.so")'),
    "torchaudio": Project("2.4.1 2.5.1 2.6.0 2.7.1 2.8.0 2.9.0", TORCHES,
                          'load("torchaudio/lib/libtorchaudio.so"); module("_torchaudio", "*/lib/_torchaudio.so")'),
    "xformers": Project("0.0.28.post3 0.0.29.post3 0.0.32.post2", TORCHES, 'load("xformers/_C.so")'),
    "torchao": Project("0.7.0 0.9.0 0.11.0 0.13.0 0.14.1", TORCHES, 'load("torchao/_C*.so")'),
    "torchcodec": Project("0.5 0.7.0", TORCHES, TORCHCODEC),
    "ctranslate2": Project("4.4.0 4.5.0", ["torch-2.8.0", "cudnn-8", "numpy-2"], CTRANSLATE2),
    "onnxruntime-gpu": Project("1.17.1 1.22.0", [*TORCHES, "numpy-1"], ONNXRUNTIME),
    "opencv-python-headless": Project("4.8.1.78 4.9.0.80 4.10.0.84 4.11.0.86", NUMPYS, "import cv2"),
}
PAIRINGS = [(f"{name}=={version}", environment) for name, project in PROJECTS.items()
            for version in project.versions.split() for environment in project.environments]


def site_packages(environment):
    return cache.installed(environment, ENVIRONMENTS[environment])


def library_path(environment):
    """NVIDIA's wheels, as the instructions of ctranslate2 and onnxruntime have them."""
    return ":".join(map(str, sorted(site_packages(environment).glob("nvidia/*/lib"))))


def install(requirement, environment):
    """A site-packages with both. The environment's part is links, so that each torch is on the disk once."""
    def link(path):
        subprocess.run(["cp", "-al", cache.unpacked(requirement), path], check=True)
        for each in site_packages(environment).iterdir():
            (path / each.name).symlink_to(each)

    return cache.cached(f"pairings/{requirement}-{environment}", link)


def really_load(requirement, environment):
    """None when it loads; otherwise all that Python printed."""
    site = install(requirement, environment)
    python = cache.python_tools("imports", "typing_extensions==4.12.2") / "python"
    shared = site_packages(environment)
    # The environment comes first by its own path, under which its bytecode is kept for all pairings.
    variables = {"PYTHONPATH": f"{shared}:{site}", "PYTHONPYCACHEPREFIX": str(cache.CACHE / "pairings" / "bytecode"),
                 "LD_LIBRARY_PATH": library_path(environment), "PATH": os.environ["PATH"]}
    done = subprocess.run([python, "-P", "-c", PRELUDE + PROJECTS[requirement.split("==")[0]].probe], cwd=site,
                          env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    return done.stdout if done.returncode else None
