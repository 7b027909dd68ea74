"""
Writes 64-bit shared objects that hold only dynamic tables. glibc loads them like any other, and thousands cost less
than one run of the linker.
"""
import platform
import struct
from collections import namedtuple

Export = namedtuple("Export", "name version hidden", defaults=(None, False))
Import = namedtuple("Import", "name version library weak", defaults=(None, None, False))
# A block of thread-local storage, which the file itself reaches by a model: "dynamic", "static" or "descriptor".
Tls = namedtuple("Tls", "size model alignment", defaults=("static", 8))
# A second segment, with no bytes in the file, whose address is its offset plus a shift.
Segment = namedtuple("Segment", "shift alignment")

# e_machine; the relocations that bind a data word, a place in static TLS and a TLS descriptor to a symbol.
Machine = namedtuple("Machine", "number word static descriptor")
MACHINES = {"x86_64": Machine(62, 6, 18, 36), "aarch64": Machine(183, 1025, 1030, 1031)}
(NEEDED, HASH, STRTAB, SYMTAB, RELA, RELASZ, RELAENT, STRSZ, SYMENT, SONAME, RPATH, RUNPATH) = (
    1, 4, 5, 6, 7, 8, 9, 10, 11, 14, 15, 29)
VERSYM, FLAGS_1, VERDEF, VERDEFNUM, VERNEED, VERNEEDNUM = (
    0x6ffffff0, 0x6ffffffb, 0x6ffffffc, 0x6ffffffd, 0x6ffffffe, 0x6fffffff)
FLAGS, RELRSZ, RELR, RELRENT, AUXILIARY, FILTER = 30, 35, 36, 37, 0x7ffffffd, 0x7fffffff
NOOPEN, NODEFLIB, PIE = 0x40, 0x800, 0x8000000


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
    """Those whose names start with "tls" are thread-local."""
    def kind(each, other):
        return 6 if each.name.startswith("tls") else other

    return bytes(24) + b"".join(
        [struct.pack("<IBBHQQ", strings[each.name], (0x20 if each.weak else 0x10) | kind(each, 0), 0, 0, 0, 0)
         for each in imports]
        + [struct.pack("<IBBHQQ", strings[each.name], 0x10 | kind(each, 2), 0, 1, 64, 1) for each in exports])


def _relocations(cpu, imports, tls):
    """(type, symbol) of each."""
    own = [(getattr(cpu, tls.model), 0)] if tls and tls.model != "dynamic" else []
    return own + [(cpu.static if each.name.startswith("tls") else cpu.word, index)
                  for index, each in enumerate(imports, 1)]


def _program_header(kind, flags, offset, size, alignment, shift=0, zeros=0):
    return struct.pack("<II6Q", kind, flags, offset, offset + shift, offset + shift, size, size + zeros, alignment)


def shared_object(soname=None, *, needs=(), exports=(), imports=(), versions=(), weak_versions=(), rpath=None,
                  runpath=None, no_default_paths=False, machine=platform.machine(), filters=(), auxiliaries=(),
                  flags_1=0, stack="rw", tls=None, segment=None, x86_level=0, relr=False, patches=()):
    """
    Exports and imports are names or tuples. Versions are the nodes that it defines, oldest first. The stack is "rw",
    "rwx" or None. Patches are (place, byte), where a place is an offset, or the tag of a table for its first byte.
    """
    exports = [Export(each) if isinstance(each, str) else each for each in exports]
    imports = [Import(each) if isinstance(each, str) else each for each in imports]
    cpu, strings, tags = MACHINES[machine], _Strings(), []
    count = 1 + len(imports) + len(exports)
    header_count = 2 + bool(stack) + bool(tls) + bool(segment) + 2 * bool(x86_level)
    slot = 64 + 56 * header_count
    body = bytearray(slot + (16 if tls else 8))

    def place(tag, data):
        body.extend(bytes(-len(body) % 8))
        tags.append((tag, len(body)))
        body.extend(data)

    note = len(body)
    if x86_level:
        body.extend(struct.pack("<III4sIIII", 4, 16, 5, b"GNU", 0xc0008002, 4, 1 << x86_level - 1, 0))
    for tag, names in (NEEDED, needs), (FILTER, filters), (AUXILIARY, auxiliaries):
        tags += [(tag, strings[each]) for each in names]
    tags += [(tag, strings[text]) for tag, text in [(SONAME, soname), (RPATH, rpath), (RUNPATH, runpath)] if text]
    tags += [(FLAGS_1, flags_1 | NODEFLIB * no_default_paths)] * bool(flags_1 or no_default_paths)
    place(HASH, struct.pack(f"<{3 + count}I", 1, count, count - 1, 0, *range(count - 1)))
    place(SYMTAB, _symbols(strings, imports, exports))
    if relocations := _relocations(cpu, imports, tls):
        place(RELA, b"".join(struct.pack("<QIIq", slot, *each, 0) for each in relocations))
        tags += [(RELASZ, 24 * len(relocations)), (RELAENT, 24)]
    # GNU ld sets DF_STATIC_TLS only on x86.
    tags += [(FLAGS, 0x10)] * (machine == "x86_64" and cpu.static in dict(relocations))
    if relr:
        place(RELR, struct.pack("<Q", slot))
        tags += [(RELRSZ, 8), (RELRENT, 8)]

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
    table = len(body)
    body.extend(b"".join(struct.pack("<QQ", *each) for each in tags))

    headers = [_program_header(1, 6, 0, len(body), 0x10000)]
    headers += [_program_header(1, 6, 0, 0, segment.alignment, segment.shift, 8)] if segment else []
    headers += [_program_header(2, 6, table, len(body) - table, 8)]
    headers += [_program_header(0x6474e551, 6 + ("x" in stack), 0, 0, 16)] if stack else []
    headers += [_program_header(7, 4, 0, 0, tls.alignment, zeros=tls.size)] if tls else []
    headers += [_program_header(kind, 4, note, 32, 8) for kind in (4, 0x6474e553) if x86_level]
    body[:slot] = (b"\x7fELF\2\1\1" + bytes(9) + struct.pack("<HHIQQQI", 3, cpu.number, 1, 0, 64, 0, 0)
                   + struct.pack("<6H", 64, 56, header_count, 64, 0, 0) + b"".join(headers))
    for where, byte in patches:
        body[where if where < 64 else dict(tags)[where]] = byte
    return bytes(body)
