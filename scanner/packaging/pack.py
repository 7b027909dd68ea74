"""pack.py MACHINE PREFIX OBJECT DIRECTORY: makes the wheel, the .deb and the tarballs of one static build."""
from __future__ import annotations

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cuvet_wheel import SUMMARY, VERSION, write_wheel

DEBIAN_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def write_tarball(source: Path, top: str, directory: Path) -> None:
    subprocess.run(["tar", "--sort=name", "--owner=0", "--group=0", "--numeric-owner",
                    f"--mtime=@{os.environ.get('SOURCE_DATE_EPOCH', '0')}", f"--transform=s|^\\.|{top}|",
                    "-czf", str(directory / f"{top}.tar.gz"), "-C", str(source), "."], check=True)


def write_deb(prefix: Path, architecture: str, work: Path, directory: Path) -> None:
    share = work / "usr" / "share"
    shutil.copytree(prefix, work / "usr")
    # Debian's policy wants these under other names.
    (share / "zsh" / "site-functions").rename(share / "zsh" / "vendor-completions")
    (share / "doc" / "cuvet" / "THIRD-PARTY-NOTICES").rename(share / "doc" / "cuvet" / "copyright")
    page = share / "man" / "man1" / "cuvet.1"
    page.with_suffix(".1.gz").write_bytes(gzip.compress(page.read_bytes(), mtime=0))
    page.unlink()

    kibibytes = sum(path.stat().st_size for path in work.rglob("*") if path.is_file()) // 1024
    (work / "DEBIAN").mkdir()
    (work / "DEBIAN" / "control").write_text(
        f"Package: cuvet\nVersion: {VERSION}\nArchitecture: {architecture}\nInstalled-Size: {kibibytes}\n"
        f"Maintainer: {os.environ.get('MAINTAINER', 'The cuvet project')}\nSection: devel\nPriority: optional\n"
        f"Description: CUDA compatibility scanner and SBOM generator\n {SUMMARY}.\n")
    # The dpkg of JetPack 4 reads xz.
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", str(work), str(directory)], check=True)


def main(machine: str, prefix: Path, relinkable: Path, directory: Path) -> None:
    os.umask(0o022)
    directory.mkdir(parents=True, exist_ok=True)
    # A static program needs no C library at all. The first tag is the one that the pip of older systems knows.
    write_wheel(prefix, [f"manylinux2014_{machine}", f"manylinux_2_17_{machine}", f"musllinux_1_1_{machine}"],
                directory)
    write_tarball(prefix, f"cuvet-{VERSION}-linux-{machine}", directory)
    with tempfile.TemporaryDirectory() as work:
        write_deb(prefix, DEBIAN_ARCHITECTURES[machine], Path(work, "deb"), directory)
        relink = Path(work, "relink")
        shutil.copytree(prefix / "share" / "doc" / "cuvet", relink)
        shutil.copy(relinkable, relink)
        write_tarball(relink, f"cuvet-{VERSION}-relink-{machine}", directory)


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
