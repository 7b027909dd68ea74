from tests.support.device import OTHER, zlib_bundle


def seeds():
    yield from (path.read_bytes() for path in sorted(OTHER.iterdir()) if path.suffix not in (".sh", ".hip"))
    yield b"\1" + zlib_bundle((OTHER / "plain.hipfb").read_bytes(), version=1)
    yield b"\x7fTileIR\0\x0d\x05"
