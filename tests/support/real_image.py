"""A real Debian root file system, and a real image made of it with torch and its NVIDIA wheels. Both are cached."""
import gzip
import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from tests.support.cache import NVIDIA_CU12, TORCH, cached, real_wheel

EMULATE = [sys.executable, str(Path(__file__).with_name("emulate.py"))]
SITE_PACKAGES = "usr/local/lib/python3.11/dist-packages"


def debian_tar(architecture=None, *packages):
    """Debian 12 with python3, libstdc++ and an ld.so.cache, from this machine's apt sources if it runs Debian 12."""
    def make(path):
        is_bookworm = "bookworm" in Path("/etc/os-release").read_text()
        sources = [each for pattern in ("sources.list", "sources.list.d/debian.sources")
                   for each in Path("/etc/apt").glob(pattern) if is_bookworm and each.stat().st_size]
        command = ["mmdebstrap", "--variant=minbase", "--include=libgomp1"]
        if architecture:
            command = [*EMULATE, "mmdebstrap", "--variant=essential", f"--architectures={architecture}", "--mode=root",
                       "--skip=check/qemu,chroot/mount", "--dpkgopt=path-exclude=/usr/share/doc/*",
                       "--dpkgopt=path-exclude=/usr/share/locale/*"]
        subprocess.run([*command, "--quiet", "--format=tar",
                        f"--include={','.join(['python3', 'libstdc++6', *packages])}",
                        "bookworm", path, *sources], check=True)

    return cached(f"images/debian-12{f'-{architecture}' if architecture else ''}.tar", make)


def debian_root():
    """The same as a directory, without its device nodes."""
    def make(path):
        path.mkdir()
        subprocess.run(["tar", "-xf", debian_tar(), "-C", path, "--exclude=./dev/*"], check=True)

    return cached("images/debian-12", make)


class _Hashing:
    """Passes what is written on to a file, and hashes it."""

    def __init__(self, out):
        self.out, self.hash = out, hashlib.sha256()

    def write(self, data):
        self.hash.update(data)
        return self.out.write(data)

    def flush(self):
        self.out.flush()


def _write_wheels(out, requirements):
    with tarfile.open(fileobj=out, mode="w|", bufsize=1 << 20, copybufsize=1 << 20) as layer:
        for requirement in requirements:
            with zipfile.ZipFile(real_wheel(requirement)) as wheel:
                for info in (each for each in wheel.infolist() if not each.is_dir()):
                    member = tarfile.TarInfo(f"{SITE_PACKAGES}/{info.filename}")
                    member.size, member.mode = info.file_size, 0o755
                    layer.addfile(member, wheel.open(info))


def _write_debian(out):
    with debian_tar().open("rb") as source:
        shutil.copyfileobj(source, out)


def _add_blob(blobs, kind, write):
    """Stores what write(file) writes, and returns its descriptor."""
    with (blobs / "new").open("wb") as file:
        stored = _Hashing(file)
        write(stored)
    path = (blobs / "new").rename(blobs / stored.hash.hexdigest())
    return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": f"sha256:{path.name}",
            "size": path.stat().st_size}


def _write_layout(top):
    blobs, diff_ids = top / "blobs" / "sha256", []
    blobs.mkdir(parents=True)

    def add_json(kind, value):
        return _add_blob(blobs, kind, lambda out: out.write(json.dumps(value).encode()))

    def add_layer(write_tar):
        def compress(out):
            with gzip.GzipFile(fileobj=out, mode="wb", compresslevel=1, mtime=0) as packed:
                plain = _Hashing(packed)
                write_tar(plain)
            diff_ids.append(f"sha256:{plain.hash.hexdigest()}")

        return _add_blob(blobs, "layer.v1.tar+gzip", compress)

    steps = {"ADD debian-12.tar /": _write_debian,
             "RUN pip install nvidia-cublas-cu12 nvidia-cudnn-cu12": lambda out: _write_wheels(out, NVIDIA_CU12[:5]),
             "RUN pip install nvidia-cufft-cu12 nvidia-nccl-cu12": lambda out: _write_wheels(out, NVIDIA_CU12[5:]),
             f"RUN pip install {TORCH}": lambda out: _write_wheels(out, [TORCH])}
    layers = [add_layer(each) for each in steps.values()]
    config = add_json("config.v1+json", {
        "architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": diff_ids},
        "config": {"Env": ["PATH=/usr/local/bin:/usr/bin:/bin"], "Entrypoint": ["python3"]},
        "history": [{"created_by": step} for step in steps]})
    manifest = add_json("manifest.v1+json", {"schemaVersion": 2, "config": config, "layers": layers,
                                             "mediaType": "application/vnd.oci.image.manifest.v1+json"})
    manifest["annotations"] = {"org.opencontainers.image.ref.name": "torch:2.8.0"}
    (top / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [manifest]}))
    (top / "oci-layout").write_text('{"imageLayoutVersion": "1.0.0"}')


def real_image():
    """The path of an OCI archive: Debian in the first layer, NVIDIA's wheels in two more, and torch in the last."""
    def make(path):
        with tempfile.TemporaryDirectory(dir=path.parent) as top:
            _write_layout(Path(top))
            subprocess.run(["tar", "-cf", path, "-C", top, "blobs", "index.json", "oci-layout"], check=True)

    return cached("images/torch-2.8.0.tar", make)
