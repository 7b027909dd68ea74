"""Inputs that grow in one way each. Every maker takes the amount and an empty directory, and returns the input."""
import random
import zipfile

from tests.support import build


def by_bytes(mebibytes, directory):
    """One library whose bulk is data that deflates to about half."""
    block = random.Random(0).randbytes(1 << 19).hex().encode()
    with zipfile.ZipFile(directory / "bytes.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("lib.so", "w") as member:
            member.write(build.extension(units=["90"]))
            for _ in range(mebibytes):
                member.write(block)
    return directory / "bytes.zip"


def _files(count, prefix):
    """Every fiftieth is a GPU library."""
    library = build.extension(units=["90"])
    return {f"{prefix}/d{number // 100}/f{number}.{'py' if number % 50 else 'so'}":
            f"value = {number}\n" * 50 if number % 50 else library for number in range(count)}


def by_files(count, directory):
    return build.wheel(_files(count, "demo"), directory=directory)


def by_layers(count, directory):
    """Each layer adds files, replaces one and deletes a directory of the layer before."""
    return build.image([{**_files(200, f"opt/layer{number}"), "etc/layer": str(number),
                         f"opt/layer{number - 1}/.wh.d0": ""} for number in range(count)], directory / "image.tar")


def by_symbols(count, directory):
    """An extension that imports every versioned symbol of a library beside it."""
    names = [f"function_{number}" for number in range(count)]
    defined = "".join(f".globl {name}\\n.type {name},%object\\n{name}: .byte 0\\n" for name in names)
    provider = build.library(f'__asm__(".data\\n{defined}");', soname="libmany.so", node="MANY_1")
    used = "".join(f".quad {name}\\n" for name in names)
    user = build.extension(f'__asm__(".data\\n{used}.text");', links=[provider], flags=["-Wl,-rpath,$ORIGIN"])
    return build.wheel({"demo/_C.so": user, "demo/libmany.so": provider}, directory=directory)


WAYS = {"MiB in one library": (by_bytes, 30), "files": (by_files, 10_000), "layers": (by_layers, 40),
        "symbols": (by_symbols, 30_000)}
