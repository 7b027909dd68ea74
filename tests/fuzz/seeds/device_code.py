from tests.support.build import container, fatbin
from tests.support.device import DEVICE, IMAGES, cubin, first_entry, payload, ptx, zstd


def seeds():
    names = ["cuda12.4-p80.fatbin", "cuda12.4-s90-compressed.fatbin", "cuda13.0-s90-size.fatbin", "cuda13.0-p80.fatbin",
             "cuda13.0-l90-lto.fatbin", "cuda13.2-s90a.cubin", "cuda13.0-p90.ptx", "libk-cuda13.0-s80_p80-rdc.so",
             "cuda13.5-s80_s90-concat.fatbin", "cuda13.5-tile-p90.fatbin", "cuda13.0-guarded90a-s90.fatbin"]
    yield from ((IMAGES / name).read_bytes() for name in names)
    yield from (path.read_bytes() for path in sorted(DEVICE.glob("*.fatbin")))
    yield fatbin("90a p90") + container(b"")
    yield b"\1" + cubin() + zstd(cubin("100a", "12.9")) + zstd(cubin(), "--no-content-size") + ptx() + ptx() + b"text"
    yield b"\1" + payload(first_entry(DEVICE / "large-cuda13.2-s90a-zstd.fatbin"))
