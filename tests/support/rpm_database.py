"""rpm's database in each of its formats, from the tags of its packages. tests/conformance reads those of real tools."""
import sqlite3
import struct
import tempfile
from pathlib import Path

from tests.support.packages import rpm_header

PAGE = 512


def installed_rpm(name, version="1.0", files=(), requires=(), provides=(), more=()):
    directories = sorted({path.rpartition("/")[0] + "/" for path in files})
    tags = {1000: name, 1001: version, 1002: "1.el9", 1022: "x86_64", 1047: [name, *provides], 1049: list(requires),
            1116: [directories.index(path.rpartition("/")[0] + "/") for path in files],
            1117: [path.rpartition("/")[2] for path in files], 1118: directories, **dict(more)}
    return {tag: value for tag, value in tags.items() if value}


def stored(tags):
    """A database holds a header without the magic that it has in a package file."""
    return rpm_header(tags)[8:]


def sqlite_database(packages, schema="CREATE TABLE Packages (hnum INTEGER PRIMARY KEY, blob BLOB NOT NULL)"):
    with tempfile.TemporaryDirectory() as top:
        database = sqlite3.connect(f"{top}/db", isolation_level=None)
        database.executescript(f"PRAGMA page_size = {PAGE}; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                               + schema)
        for tags in packages:
            database.execute("INSERT INTO Packages (blob) VALUES (?)", [stored(tags)])
        database.close()
        return Path(top, "db").read_bytes()


def berkeley_database(packages, order="<"):
    """One bucket on page 1. A small header lies in it, and a larger one in a chain of pages."""
    def page(kind, body, entries=0, used=0, following=0):
        return (struct.pack(f"{order}16xIHHxB", following, entries, used, kind) + body).ljust(PAGE, b"\0")

    items, chains = [b"\1" + bytes(4), b"\1" + struct.pack(f"{order}I", len(packages))], []
    for number, data in enumerate(map(stored, packages), 1):
        items.append(b"\1" + struct.pack(f"{order}I", number))
        if len(data) < 150:
            items.append(b"\1" + data)
            continue
        items.append(struct.pack(f"{order}B3xII", 3, 2 + len(chains), len(data)))
        for start in range(0, len(data), 400):
            piece, following = data[start:start + 400], 3 + len(chains) if start + 400 < len(data) else 0
            chains.append(page(7, piece, used=len(piece), following=following))
    places = b"".join(struct.pack(f"{order}H", PAGE - len(b"".join(items[:i + 1]))) for i in range(len(items)))
    bucket = page(13, places + b"".join(reversed(items)).rjust(PAGE - 26 - len(places), b"\0"), entries=len(items))
    meta = struct.pack(f"{order}12xIII8xI", 0x061561, 9, PAGE, 1 + len(chains)).ljust(PAGE, b"\0")
    return meta + bucket + b"".join(chains)


def ndb_database(packages):
    slots, blobs = b"", b""
    for number, data in enumerate(map(stored, packages), 1):
        blob = b"BlbS" + struct.pack("<III", number, 0, len(data)) + data + bytes(-len(data) % 16 + 16)
        slots += b"Slot" + struct.pack("<III", number, (4096 + len(blobs)) // 16, len(blob) // 16)
        blobs += blob
    return (b"RpmP" + struct.pack("<III16x", 0, 1, 1) + slots + (b"Slot" + bytes(12)) * 254)[:4096] + blobs


DATABASES = {"var/lib/rpm/rpmdb.sqlite": sqlite_database, "var/lib/rpm/Packages": berkeley_database,
             "usr/share/rpm/Packages": lambda packages: berkeley_database(packages, ">"),
             "usr/lib/sysimage/rpm/Packages.db": ndb_database}

RPMS = [
    installed_rpm("libdemo", "1.2", ["/lib64/libdemo.so.1", "/usr/bin/sh"], provides=["libdemo.so.1()(64bit)", "idle"],
                  more={1003: [2], 1014: "GPLv2+ and BSD", 1044: "demo-1.2-1.el9.src.rpm", 1081: ["news " * 200]}),
    installed_rpm("tool", requires=["/usr/bin/sh", "libdemo.so.1()(64bit)", "((absent or x >= 1) if libdemo)"]),
    {1000: "x", 1001: "1"},
]
