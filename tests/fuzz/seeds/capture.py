from tests.support.loading import elf_library, versioned

L4T = b"# R36 (release), REVISION: 4.3, GCID: 38968081, BOARD: generic, EABI: aarch64\n"
PACKAGES = b"Package: nvidia-l4t-core\nStatus: install ok installed\nVersion: 35.4.1-20230801124926\n"
KERNEL_MODULE = b"NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.104.05  Sun Aug 25 2023\n"


def machine(cpu, os=b"ID=ubuntu\n", release=b"", boot=b"", tree=b"", packages=b"", driver=b"", card=b""):
    libc = elf_library("libc.so.6", versions=["GLIBC_2.35"], machine=cpu) + b"stable release version 2.35.\n"
    return b"\n====\n".join([libc, os, release, boot, tree, packages, driver, card,
                             versioned("libcuda.so.1", "cuInit", machine=cpu)])


def seeds():
    yield machine("aarch64", release=L4T, tree=b"nvidia,p3768-0000+p3767-0005\0nvidia,tegra234\0")
    yield machine("aarch64", packages=PACKAGES, boot=b"TNSPEC 3767-300-0005-K.2-1-1-jetson-orin-nano-devkit-\n")
    yield machine("x86_64", driver=KERNEL_MODULE, card=b"Model: \t\t NVIDIA H100 80GB HBM3\nIRQ: 42\n")
    yield machine("x86_64", os=b'ID="alpine"\n', driver=KERNEL_MODULE, card=b"Model: Tesla K40c\n")
