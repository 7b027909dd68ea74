"""The fronts of TensorRT engines, in each layout of docs/tensorrt.md."""
import struct

SERIALIZATIONS = {(7, 1): 97, (8, 2): 205, (8, 6): 236, (10, 3): 237, (10, 9): 239, (10, 15): 240, (10, 16): 240,
                  (11, 4): 245}
VALUE_FORMATS = {2: "B", 7: "I", 8: "q", 9: "Q", 10: "B"}


def _tagged(pairs, high_bit=0x8000):
    return b"".join(struct.pack("<HH", high_bit | tag, 1)
                    + (b"" if value is None else struct.pack("<" + VALUE_FORMATS[tag], value)) for tag, value in pairs)


def _gpu(release, sm, integrated):
    capability = [(7, sm // 10), (7, sm % 10)]
    if release < (10, 6):
        return [*capability, *[(7, 1000)] * 3, (8, 1 << 20), (7, 49152), (7, 16), (10, integrated), (7, 1024)]
    return [(9, 1 << 33), *[(8, 1 << 20)] * 2, *[(7, 1000)] * 6, (7, integrated), (7, 1024), (7, 1024), *capability,
            (7, 512)]


def _sections(magic, release, platform, sections, extra=b""):
    offset = 32 + len(extra) + 24 * len(sections)
    table = b""
    for name, content in sections.items():
        table += name + struct.pack("<IQQ", 0, offset, len(content))
        offset += len(content) + -len(content) % 8
    return (magic + struct.pack("<IQQ", 0, len(sections), offset + 4) + bytes(release) + platform + extra + table
            + b"".join(each + bytes(-len(each) % 8) for each in sections.values()) + b"\x99\x8b\x8d\x8b")


def engine(release, sm, *, level=0, platform=None, inside=b"", sections=None):
    release = tuple(map(int, release.split(".")))
    version = SERIALIZATIONS[release[:2]]
    levels = [(0xd2, None), (7, level)] if release >= (8, 6) else []
    gpu = [(0x12, None), (0x10, None), *_gpu(release, sm, sm in (53, 72, 87))]
    body = _tagged([*((2, part) for part in release), *levels, *gpu], 0x8000 if release >= (8,) else 0)
    body += b"\xef\x7f\xed\x7f" + _tagged([(10, 0), (10, 0), (9, 0), (9, 0)]) + bytes(8) + inside
    if release < (8,):
        return b"ptrt" + struct.pack("<IIQI", version, 211, len(body), 0) + body
    header = struct.pack("<IQQ", 0, version, len(body)) if release < (10, 6) \
        else struct.pack("<IQI", version, len(body), 0)
    if release < (8, 6):
        return b"ptrt" + header + body
    return _sections(b"ftrt", release, platform or (b"rtrt" if release >= (10,) else bytes(4)),
                     {b"NGNE": b"ptrt" + header + body, **(sections or {})})


def recorded_engine(row):
    """The engine of a row of fixtures/other/engines.tsv."""
    return engine(row["release"], int(row["sm"]), level=int(row["level"]), platform=bytes.fromhex(row["platform"]),
                  sections={b"THGW": bytes(8)})


def rtx_engine(mask):
    release = (1, 7, 1, 116)
    body = _tagged((2, part) for part in release) + bytes(64)
    archive = b"ptrt" + struct.pack("<IQI", 100, len(body), 0) + body
    return _sections(b"vtrt", release, b"vtrt", {b"NGNE": archive, b"THGW": b""}, struct.pack("<Q24x", mask))


def with_json_prefix(content):
    """As Ultralytics exports an engine."""
    text = b'{"task": "detect", "names": "%s"}' % (b"x" * 5000)
    return struct.pack("<I", len(text)) + text + content
