"""Builds the artifacts that tests scan: fatbins from real entries, libraries with gcc, wheels, tars and images."""
import base64
import csv
import functools
import gzip
import hashlib
import io
import json
import struct
import subprocess
import tarfile
import tempfile
import zipfile
from collections import namedtuple
from pathlib import Path

from tests.support.run import FIXTURES

FATBIN_HEADER = struct.Struct("<IHHQ")
FATBIN_MAGIC = 0xBA55ED50

Symlink = namedtuple("Symlink", "target")
Hardlink = namedtuple("Hardlink", "target")
Owned = namedtuple("Owned", "content mode uid gid", defaults=(0, 0))  # in a tar
DIRECTORY = object()


@functools.lru_cache(maxsize=None)
def real_entries(toolkit):
    """The entries of fixtures/entries, by target: "80", "90a", "p120"."""
    data, entries = (FIXTURES / "entries" / f"cuda{toolkit}.fatbin").read_bytes(), {}
    while data:
        end = FATBIN_HEADER.size + FATBIN_HEADER.unpack_from(data)[3]
        entry, data = data[FATBIN_HEADER.size:end], data[end:]
        kind, sm, flags = struct.unpack_from("<H26xI8xQ", entry)
        suffix = "a" if flags & 0x100000 else "f" if flags & 0x200000 else ""
        entries[f"{'p' if kind == 1 else ''}{sm}{suffix}"] = entry
    return entries


def container(entries):
    return FATBIN_HEADER.pack(FATBIN_MAGIC, 1, FATBIN_HEADER.size, len(entries)) + entries


def fatbin(targets, toolkit=None, kernel="kernel_a"):
    """A fatbin for targets such as "80 90a p90", each from the given toolkit or else the oldest that has it."""
    assert len(kernel) == len("kernel_a")
    toolkits = [toolkit] if toolkit else ["12.4", "12.8", "12.9", "13.0"]
    entries = [next(real_entries(each)[target] for each in toolkits if target in real_entries(each))
               for target in targets.split()]
    return container(b"".join(entries).replace(b"kernel_a", kernel.encode()))


@functools.lru_cache(maxsize=None)
def _compile(source, machine, units, links, script, flags):
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        command = [f"{machine}-linux-gnu-gcc", "-fPIC", "-w", "-o", "out", "source.c", "-Wl,--no-as-needed"]
        for index, unit in enumerate(units):
            (directory / f"unit{index}").write_bytes(unit)
            source += (f'\n__asm__(".pushsection .nv_fatbin,\\"a\\"\\n.balign 8\\n.incbin \\"unit{index}\\"\\n'
                       '.popsection");')
        for index, link in enumerate(links):
            (directory / f"link{index}.so").write_bytes(link)
            command.append(f"link{index}.so")
        if script:
            (directory / "versions").write_text(script)
            command.append("-Wl,--version-script=versions")
        (directory / "source.c").write_text(source + "\n")
        subprocess.run(command + ["-Wl,-z,max-page-size=4096", *flags], cwd=directory, check=True)
        return (directory / "out").read_bytes()


def library(source="", *, machine="x86_64", units=(), soname=None, links=(), node=None, script=None, flags=(),
            shared=True):
    """
    The bytes of a shared library, or of a program. Units are fatbins or target lists, for .nv_fatbin. Links are the
    bytes of libraries that it needs. All exports go in the version node, or as the version script says.
    """
    units = tuple(fatbin(unit) if isinstance(unit, str) else unit for unit in units)
    flags = (*(["-shared"] if shared else []), *([f"-Wl,-soname,{soname}"] if soname else []), *flags)
    return _compile(source, machine, units, tuple(links), script or (node and f"{node} {{ global: *; }};"), flags)


def defining(*names):
    return "".join(f"void {name}(void) {{}}\n" for name in names)


def calling(*names):
    return "".join(f"void {name}(void); void use_{name}(void) {{ {name}(); }}\n" for name in names)


def fake(soname, *names, **options):
    """A stand-in for one of NVIDIA's libraries: its SONAME, a version node of the same name, and these exports."""
    return library(defining(*names), soname=soname, node=soname, **options)


def extension(source="", **options):
    """A Python extension."""
    return library(defining("PyInit__C") + source, **options)


def _items(files):
    """Files are a dict, or pairs where a name repeats; a value is bytes, text, a link or DIRECTORY."""
    return [(name, value.encode() if isinstance(value, str) else value)
            for name, value in (files.items() if isinstance(files, dict) else files)]


def write(path, data):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return path


def tree(top, files):
    for name, value in _items(files):
        path = Path(top, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if value is DIRECTORY:
            path.mkdir(exist_ok=True)
        elif isinstance(value, Symlink):
            path.symlink_to(value.target)
        elif isinstance(value, Hardlink):
            path.hardlink_to(Path(top, value.target))
        else:
            path.write_bytes(value)
    return Path(top)


def tar(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, value in _items(files):
            member = tarfile.TarInfo(name)
            value, member.mode, member.uid, member.gid = value if isinstance(value, Owned) else Owned(value, 0o755)
            value = value.encode() if isinstance(value, str) else value
            if value is DIRECTORY:
                member.type = tarfile.DIRTYPE
            elif isinstance(value, (Symlink, Hardlink)):
                member.type = tarfile.SYMTYPE if isinstance(value, Symlink) else tarfile.LNKTYPE
                member.linkname = value.target
            else:
                member.size = len(value)
            archive.addfile(member, io.BytesIO(value) if member.size else None)
    return out.getvalue()


def zip_bytes(files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, value in _items(files):
            archive.writestr(zipfile.ZipInfo(name), value, method)
    return out.getvalue()


def wheel_files(files, name="demo", version="1.0", tag="cp312-abi3-linux_x86_64", requires=(), metadata=""):
    """The files of a wheel, or of a package installed from one."""
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    files = dict(_items({
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{metadata}"
                            + "".join(f"Requires-Dist: {each}\n" for each in requires),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: test\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }))
    record = io.StringIO()
    csv.writer(record, lineterminator="\n").writerows([
        *((path, "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("="), len(data))
          for path, data in files.items()), (f"{info}/RECORD", "", "")])
    return {**files, f"{info}/RECORD": record.getvalue().encode()}


def wheel(files, name="demo", version="1.0", tag="cp312-abi3-linux_x86_64", directory=".", **options):
    """Writes a wheel and returns its path."""
    return write(Path(directory, f"{name.replace('-', '_')}-{version}-{tag}.whl"),
                 zip_bytes(wheel_files(files, name, version, tag, **options)))


def add_blob(files, kind, data):
    """Adds bytes or JSON to the files of an OCI layout, and returns its descriptor."""
    data = data if isinstance(data, bytes) else json.dumps(data).encode()
    digest = hashlib.sha256(data).hexdigest()
    files[f"blobs/sha256/{digest}"] = data
    return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": f"sha256:{digest}", "size": len(data)}


def image_files(layers, architecture="amd64", env=(), entrypoint=None, reference="demo:latest", steps=(), **settings):
    """The files of an OCI layout. A layer is files, or the bytes of a tar. Settings are as in a config: Cmd, User."""
    files = {"oci-layout": '{"imageLayoutVersion": "1.0.0"}'}
    blob = functools.partial(add_blob, files)
    steps = steps or [f"RUN step {number}" for number in range(1, len(layers) + 1)]
    tars = [layer if isinstance(layer, bytes) else tar(layer) for layer in layers]
    manifest = blob("manifest.v1+json", {
        "schemaVersion": 2,
        "mediaType": "application/vnd.oci.image.manifest.v1+json",
        "config": blob("config.v1+json", {
            "architecture": architecture, "os": "linux",
            "config": {"Env": list(env), "Entrypoint": entrypoint, **settings},
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(each).hexdigest()}" for each in tars]},
            "history": [{"created_by": step} for step in steps]}),
        "layers": [blob("layer.v1.tar+gzip", gzip.compress(each, 1, mtime=0)) for each in tars]})
    manifest["annotations"] = {"org.opencontainers.image.ref.name": reference}
    return {**files, "index.json": json.dumps({"schemaVersion": 2, "manifests": [manifest]})}


def image(layers, path="image.tar", **options):
    """Writes an OCI archive and returns its path."""
    return write(path, tar(image_files(layers, **options)))
