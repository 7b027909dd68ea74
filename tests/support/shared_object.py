"""
Writes 64-bit shared objects that hold only dynamic tables. glibc loads them like any other, and thousands cost less
than one run of the linker.
"""
import platform
import struct
from collections import namedtuple

Export = namedtuple("Export", "name version hidden", defaults=(None, False))
Import = namedtuple("Import", "name version library weak", defaults=(None, None, False))

# e_machine, and the relocation that binds a data word to a symbol.
MACHINES = {"x86_64": (62, 6), "aarch64": (183, 1025)}
HEADERS_SIZE = 64 + 3 * 56
(NEEDED, HASH, STRTAB, SYMTAB, RELA, RELASZ, RELAENT, STRSZ, SYMENT, SONAME, RPATH, RUNPATH) = (
    1, 4, 5, 6, 7, 8, 9, 10, 11, 14, 15, 29)
VERSYM, FLAGS_1, VERDEF, VERDEFNUM, VERNEED, VERNEEDNUM = (
    0x6ffffff0, 0x6ffffffb, 0x6ffffffc, 0x6ffffffd, 0x6ffffffe, 0x6fffffff)
NODEFLIB = 0x800


def _hash(name):
    value = 0
    for byte in name.encode():
        value = (value << 4) + byte
        value = (value ^ (value & 0xf0000000) >> 24) & 0x0fffffff
    return value


class _Strings:
    def __init__(self):
        self.data, self.offsets = bytearray(1), {}

    def __getitem__(self, text):
        if text not in self.offsets:
            self.offsets[text] = len(self.data)
            self.data += text.encode() + b"\0"
        return self.offsets[text]


def _definitions(strings, names):
    """The first name is the file's own."""
    return b"".join(struct.pack("<HHHHIIIII", 1, index == 1, index, 1, _hash(name), 20,
                                0 if index == len(names) else 28, strings[name], 0)
                    for index, name in enumerate(names, 1))


def _needs(strings, indices, weak_versions):
    by_library = {}
    for library, version in indices:
        by_library.setdefault(library, []).append(version)
    data = b""
    for number, (library, versions) in enumerate(by_library.items(), 1):
        data += struct.pack("<HHIII", 1, len(versions), strings[library], 16,
                            0 if number == len(by_library) else 16 + 16 * len(versions))
        for version in versions:
            data += struct.pack("<IHHII", _hash(version), 2 * ((library, version) in weak_versions),
                                indices[library, version], strings[version], 0 if version == versions[-1] else 16)
    return data, len(by_library)


def _symbols(strings, imports, exports):
    return bytes(24) + b"".join(
        [struct.pack("<IBBHQQ", strings[each.name], 0x20 if each.weak else 0x10, 0, 0, 0, 0) for each in imports]
        + [struct.pack("<IBBHQQ", strings[each.name], 0x12, 0, 1, 64, 1) for each in exports])


def _file(machine, body, dynamic):
    size = HEADERS_SIZE + len(body) + len(dynamic)
    start = size - len(dynamic)
    return (b"\x7fELF\2\1\1" + bytes(9) + struct.pack("<HHIQQQIHHHHHH", 3, machine, 1, 0, 64, 0, 0, 64, 56, 3, 64, 0, 0)
            + struct.pack("<II6Q", 1, 6, 0, 0, 0, size, size, 0x10000)
            + struct.pack("<II6Q", 2, 6, start, start, start, len(dynamic), len(dynamic), 8)
            + struct.pack("<II6Q", 0x6474e551, 6, 0, 0, 0, 0, 0, 16) + body + dynamic)


def shared_object(soname=None, *, needs=(), exports=(), imports=(), versions=(), weak_versions=(), rpath=None,
                  runpath=None, no_default_paths=False, machine=platform.machine()):
    """Exports and imports are names or tuples. Versions are the nodes that it defines, oldest first."""
    exports = [Export(each) if isinstance(each, str) else each for each in exports]
    imports = [Import(each) if isinstance(each, str) else each for each in imports]
    strings, body, tags = _Strings(), bytearray(), []
    count = 1 + len(imports) + len(exports)

    def place(tag, data):
        body.extend(bytes(-len(body) % 8))
        tags.append((tag, HEADERS_SIZE + len(body)))
        body.extend(data)

    tags += [(NEEDED, strings[each]) for each in needs]
    tags += [(tag, strings[text]) for tag, text in [(SONAME, soname), (RPATH, rpath), (RUNPATH, runpath)] if text]
    tags += [(FLAGS_1, NODEFLIB)] * no_default_paths
    body.extend(bytes(8))
    place(HASH, struct.pack(f"<{3 + count}I", 1, count, count - 1, 0, *range(count - 1)))
    place(SYMTAB, _symbols(strings, imports, exports))
    if imports:
        place(RELA, b"".join(struct.pack("<QIIq", HEADERS_SIZE, MACHINES[machine][1], index, 0)
                             for index in range(1, len(imports) + 1)))
        tags += [(RELASZ, 24 * len(imports)), (RELAENT, 24)]

    wanted = dict.fromkeys((each.library, each.version) for each in imports if each.version)
    indices = {key: index for index, key in enumerate(wanted, len(versions) + 2)}
    if versions:
        place(VERDEF, _definitions(strings, [soname or "unnamed", *versions]))
        tags.append((VERDEFNUM, len(versions) + 1))
    if indices:
        data, files = _needs(strings, indices, weak_versions)
        place(VERNEED, data)
        tags.append((VERNEEDNUM, files))
    if versions or indices:
        place(VERSYM, struct.pack(
            f"<{count}H", 0, *(indices.get((each.library, each.version), 1) for each in imports),
            *(versions.index(each.version) + 2 | each.hidden << 15 if each.version else 1 for each in exports)))
    place(STRTAB, strings.data)
    body.extend(bytes(-len(body) % 8))
    tags += [(STRSZ, len(strings.data)), (SYMENT, 24), (0, 0)]
    return _file(MACHINES[machine][0], bytes(body), b"".join(struct.pack("<QQ", *each) for each in tags))
