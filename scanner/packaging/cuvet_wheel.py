"""Packs the program as a wheel. It is also the build backend (PEP 517) with which pip builds cuvet from source."""
from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION: str = re.findall(r'CV_RELEASE "(.*)"', (ROOT / "scanner" / "release.h").read_text())[0]
SUMMARY = "Tells, without a GPU, whether a CUDA wheel, image or NIF will load and launch on a machine"


def metadata() -> bytes:
    return (f"Metadata-Version: 2.1\nName: cuvet\nVersion: {VERSION}\nSummary: {SUMMARY}\n"
            "Description-Content-Type: text/markdown\n\n").encode() + (ROOT / "README.md").read_bytes()


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def write_wheel(prefix: Path, platforms: list[str], directory: Path) -> str:
    """Packs the bin and share of an installed prefix, and returns the wheel's file name."""
    info, data = f"cuvet-{VERSION}.dist-info", f"cuvet-{VERSION}.data"
    program = f"{data}/scripts/cuvet"
    files = {program: (prefix / "bin" / "cuvet").read_bytes()}
    for path in sorted((prefix / "share").rglob("*")):
        if path.is_file():
            files[f"{data}/data/{path.relative_to(prefix)}"] = path.read_bytes()
    files[f"{info}/METADATA"] = metadata()
    files[f"{info}/WHEEL"] = ("Wheel-Version: 1.0\nGenerator: cuvet\nRoot-Is-Purelib: false\n"
                              + "".join(f"Tag: py3-none-{platform}\n" for platform in platforms)).encode()
    files[f"{info}/RECORD"] = ("".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n").encode()

    wheel_name = f"cuvet-{VERSION}-py3-none-{'.'.join(platforms)}.whl"
    with zipfile.ZipFile(directory / wheel_name, "w") as wheel:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if name == program else 0o100644) << 16
            wheel.writestr(member, content, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(["make", "-s", f"-j{os.cpu_count() or 1}", "install", f"BUILD={work}/build", f"DESTDIR={work}",
                        "PREFIX=/prefix"], cwd=ROOT, check=True)
        platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
        return write_wheel(Path(work, "prefix"), [platform], Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    top = f"cuvet-{VERSION}"
    with tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as archive:
        for path in sorted(ROOT.glob("[!.]*")):
            if path.name not in ("build", "dist", "PKG-INFO"):
                archive.add(path, f"{top}/{path.name}")
        member = tarfile.TarInfo(f"{top}/PKG-INFO")
        member.size = len(metadata())
        archive.addfile(member, io.BytesIO(metadata()))
    return f"{top}.tar.gz"
