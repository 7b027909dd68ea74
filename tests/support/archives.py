"""Builds archives that the standard library cannot, or would refuse to: ar, rpm, raw zips, bombs and a zip quine."""
import bz2
import gzip
import lzma
import struct
import subprocess
import tarfile
import zlib
from collections import namedtuple

MIB = 1 << 20
GIB = 1 << 30


def zstd(data, *flags):
    return subprocess.run(["zstd", "-qc", *flags], input=data, stdout=subprocess.PIPE, check=True).stdout


def lz4(data):
    """A frame of blocks that are stored as they are."""
    blocks = [data[start:start + 65536] for start in range(0, len(data), 65536)]
    return (b"\x04\x22\x4d\x18\x60\x40\x82"
            + b"".join(struct.pack("<I", len(block) | 1 << 31) + block for block in blocks) + bytes(4))


COMPRESSORS = {"gzip": lambda data: gzip.compress(data, 1, mtime=0), "zstd": zstd, "bzip2": bz2.compress,
               "xz": lambda data: lzma.compress(data, preset=0), "lz4": lz4}


def flipped(data, offset):
    changed = bytearray(data)
    changed[offset] ^= 0x55
    return bytes(changed)


def ar(files, bsd=False):
    def member(name, data):
        return f"{name:<16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(data):<10}`\n".encode() + data + b"\n" * (len(data) % 2)

    if bsd:
        return b"!<arch>\n" + b"".join(member(f"#1/{len(name)}", name.encode() + data) for name, data in files.items())
    table, members = "", b""
    for name, data in files.items():
        members += member(f"{name}/" if len(name) < 16 else f"/{len(table)}", data)
        table += f"{name}/\n" if len(name) >= 16 else ""
    return b"!<arch>\n" + member("/", bytes(4)) + (member("//", table.encode()) if table else b"") + members


def cpio(files):
    """Files are (name, bytes, inode, number of links)."""
    out = b""
    for name, data, inode, links in [*files, ("TRAILER!!!", b"", 0, 1)]:
        fields = (inode, 0o100755, 0, 0, links, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0)
        out += b"070701" + b"".join(b"%08x" % field for field in fields) + name.encode() + b"\0"
        out += bytes(-len(out) % 4) + data
        out += bytes(-len(out) % 4)
    return out


def rpm(payload):
    def header(texts):
        index, store = b"", b""
        for tag, text in texts.items():
            index += struct.pack(">4I", tag, 6, len(store), 1)
            store += text.encode() + b"\0"
        return b"\x8e\xad\xe8\x01" + struct.pack(">3I", 0, len(texts), len(store)) + index + store

    signature = header({269: "abc"})
    return (b"\xed\xab\xee\xdb\x03\x00".ljust(96, b"\0") + signature + bytes(-len(signature) % 8)
            + header({1000: "demo", 1001: "1.0", 1002: "1", 1022: "x86_64"}) + payload)


def tar_header(name, size, kind=tarfile.REGTYPE, **pax):
    member = tarfile.TarInfo(name)
    member.size, member.type, member.pax_headers = size, kind, pax
    return member.tobuf(tarfile.PAX_FORMAT if pax else tarfile.GNU_FORMAT)


def sparse_tar(name, size, pieces):
    """One member of this size, in GNU's format 1.0, which is zeros but for {offset: bytes}."""
    numbers = [len(pieces)] + [number for offset, data in pieces.items() for number in (offset, len(data))]
    table = "".join(f"{number}\n" for number in numbers).encode()
    body = table + bytes(-len(table) % 512) + b"".join(pieces.values())
    pax = {"GNU.sparse.major": "1", "GNU.sparse.minor": "0", "GNU.sparse.name": name, "GNU.sparse.realsize": str(size)}
    return tar_header("sparse", len(body), **pax) + body + bytes(-len(body) % 512 + 1024)


# A zip member as its headers describe it, true or not.
Raw = namedtuple("Raw", "data size crc method flags", defaults=(8, 0))


def _deflate(data, flush=zlib.Z_FINISH):
    packer = zlib.compressobj(wbits=-15)
    return packer.compress(data) + packer.flush(flush)


def deflated(data):
    return Raw(_deflate(data), len(data), zlib.crc32(data))


def after_zeros(mebibytes, tail=b""):
    """A member of this many MiB of zeros and then the tail, made without compressing them all."""
    # What a MiB of zeros does to a CRC is affine, so it can be tabled by bit.
    zeros = bytes(MIB)
    constant = zlib.crc32(zeros)
    columns = [zlib.crc32(zeros, 1 << bit) ^ constant for bit in range(32)]
    crc = 0
    for _ in range(mebibytes):
        before, crc = crc, constant
        for bit, column in enumerate(columns):
            crc ^= column * (before >> bit & 1)
    return Raw(_deflate(zeros, zlib.Z_FULL_FLUSH) * mebibytes + _deflate(tail), mebibytes * MIB + len(tail),
               zlib.crc32(tail, crc))


def raw_zip(members, aliases=None):
    """A zip64 of {name: Raw}. Aliases are {name: another name}, whose data they share."""
    body, places = bytearray(), {}
    for name, raw in members.items():
        places[name] = len(body)
        body += struct.pack("<4s3HI3I2H", b"PK\3\4", 45, raw.flags, raw.method, 0, raw.crc, 2**32 - 1, 2**32 - 1,
                            len(name), 20)
        body += name.encode() + struct.pack("<2H2Q", 1, 16, raw.size, len(raw.data)) + raw.data
    names, directory = {**{name: name for name in members}, **(aliases or {})}, bytearray()
    for name, stored in names.items():
        raw = members[stored]
        directory += struct.pack("<4s4HI3I5H2I", b"PK\1\2", 45, 45, raw.flags, raw.method, 0, raw.crc, 2**32 - 1,
                                 2**32 - 1, len(name), 28, 0, 0, 0, 0, 2**32 - 1)
        directory += name.encode() + struct.pack("<2H3Q", 1, 24, raw.size, len(raw.data), places[stored])
    end = struct.pack("<4sQ2H2I4Q", b"PK\6\6", 44, 45, 45, 0, 0, len(names), len(names), len(directory), len(body))
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, len(body) + len(directory), 1)
    return bytes(body + directory + end + locator + b"PK\5\6" + bytes(4) + b"\xff" * 12 + bytes(2))


def _copy(length, distance):
    """Deflate blocks that print length bytes from distance back (RFC 1951, 3.2.5 and 3.2.6)."""
    def split(value, base, symbol, extra_bits):
        while value >= base + (1 << extra_bits(symbol)):
            base, symbol = base + (1 << extra_bits(symbol)), symbol + 1
        return symbol, "".join(str(value - base >> bit & 1) for bit in range(extra_bits(symbol)))

    symbol, extra = split(length, 3, 257, lambda each: max(0, (each - 261) // 4))
    bits = "010" + (f"{symbol - 256:07b}" if symbol < 280 else f"{symbol - 88:08b}") + extra
    symbol, extra = split(distance, 1, 0, lambda each: max(0, each // 2 - 1))
    # The end of the block, and an empty stored one that brings the stream back to a whole byte.
    bits += f"{symbol:05b}" + extra + "0" * 10
    return int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little") + b"\0\0\xff\xff"


def _quine(crc, date):
    """
    The deflate stream prints the local header, and then copies everything else out of what it has printed: the
    header's extra field holds the stream's own instructions and the rest of the zip. Sizes settle by iteration.
    """
    head = stream = rest = b""
    while True:
        size = len(head + stream + rest[-73:])
        fields = struct.pack("<3HI3IH", 20, 0, 8, date, crc, len(stream), size, 5)
        tail = (b"PK\1\2\x14\0" + fields + bytes(16) + b"r.zip"
                + struct.pack("<4s4x2H2IH", b"PK\5\6", 1, 1, 51, len(head + stream), 0))
        literal = struct.pack("<BHH", 0, len(head), len(head) ^ 0xFFFF)
        copies = (_copy(5, len(rest) + 5) + _copy(max(len(head), 3), len(head) + 5)
                  + _copy(max(len(rest), 3), len(rest) + 5 + len(head)) + b"\1\0\0\xff\xff")
        extra = literal + copies + tail
        new_head = b"PK\3\4" + fields + struct.pack("<H5s2H", len(extra) + 4, b"r.zip", 0x7171, len(extra)) + extra
        if new_head == head:
            return head + stream + tail
        head, stream, rest = new_head, literal + new_head + copies, copies + tail


def zip_quine():
    """A valid zip whose one member is the zip itself. The CRC that it must hold of itself solves a linear system."""
    for date in range(100):
        wanted = zlib.crc32(_quine(0, date))
        rows = []
        for bit in range(32):
            effect, crc = zlib.crc32(_quine(1 << bit, date)) ^ 1 << bit ^ wanted, 1 << bit
            for other, its_crc in rows:
                effect, crc = min((effect, crc), (effect ^ other, crc ^ its_crc))
            rows += [(effect, crc)] if effect else []
        solution = 0
        for effect, crc in rows:
            wanted, solution = min((wanted, solution), (wanted ^ effect, solution ^ crc))
        if not wanted:
            return _quine(solution, date)
    raise AssertionError("no date gives a CRC that fits")
