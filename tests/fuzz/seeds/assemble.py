"""Content trees in the text form that assemble_fuzzer.c describes. A nested container is (type, files)."""
import json

from tests.support.build import DIRECTORY, Hardlink, Symlink, wheel_files
from tests.support.layouts import Store, new_docker_save, old_docker_save
from tests.support.packages import CONDA_INDEX, CONTROL, HEX_METADATA, app_file, conda_info
from tests.support.rpm_database import RPMS, stored

LAYER = {"usr/lib/a.so": b"", "lib": Symlink("usr/lib"), "lib/.wh.b.so": b"", "lib/h": Hardlink("lib/a.so"),
         "opt": DIRECTORY, "opt/.wh..wh..opq": b"", "lib/b.so": b""}
ROOT = {"etc/os-release": 'ID="debian"\nVERSION_ID=12\n', "etc/ld.so.conf": "include ld.so.conf.d/*.conf\n",
        "etc/ld.so.conf.d/a.conf": "/lib\n", "etc/ld-musl-x86_64.path": "/a:/b\n", "var/lib/dpkg/status": CONTROL,
        "var/lib/dpkg/info/libdemo1.list": "/lib/a.so\n", "var/lib/dpkg/status.d/a": "Package: a\nVersion: 1\n",
        "usr/share/doc/libdemo1/copyright": "Format: 1\n\nFiles: *\nLicense: MIT\n", **LAYER}
RPM_ROOT = {"var/lib/rpm/Packages": b"".join(map(stored, RPMS)), "usr/bin/sh": b""}
CARRIED = {"demo-1.0.dist-info/sboms/a.json": '{"bomFormat": "", "components": [{"name": "a", "licenses": [{}]}]}',
           "demo-1.0.dist-info/sboms/b.json": '{"spdxVersion": "", "packages": [{"name": "b", "externalRefs": [{}]}]}'}


def records(files):
    for name, value in files.items():
        if value is DIRECTORY:
            yield f"d{name}".encode()
        elif isinstance(value, (Symlink, Hardlink)):
            yield f"{'s' if isinstance(value, Symlink) else 'h'}{name}\n{value.target}".encode()
        elif isinstance(value, tuple):
            yield from (f"{value[0]}{name}".encode(), *records(value[1]), b"e")
        else:
            kind = "b" if name.endswith(".so") else "f"
            yield f"{kind}{name}\n".encode() + (value.encode() if isinstance(value, str) else value)


def with_layers(files):
    return {name: ("t", LAYER) if isinstance(data, bytes) and not data.startswith(b"{") else data
            for name, data in files.items()}


def seeds():
    store = Store()
    settings = {"history": [{"created_by": "|1 A=1 /bin/sh -c #(nop) ADD a"}], "config": {"Env": ["A=1"]}}
    index = store.index([store.image([LAYER], "linux/arm64/v8", **settings), store.attestation()], name="demo:1")
    trees = [
        RPM_ROOT, wheel_files(CARRIED),
        ROOT, {name: value for name, value in ROOT.items() if ".wh." not in name},
        with_layers(store.files(index)), with_layers(new_docker_save([LAYER, {}])),
        with_layers(old_docker_save({"a:1": [LAYER, LAYER], "demo:1": [{}]})),
        {"version": "Directory Transport Version: 1.1", "manifest.json": json.dumps(store.read(index))},
        {"b.whl": ("z", wheel_files({"demo-1.0.dist-info/variant.json": '{"variants": {"a": {"b": {"c": ["d"]}}}}'}))},
        {"a.whl": ("z", wheel_files({"a.so": b""}, metadata="License: MIT\n A\nClassifier: License :: A:\n"))},
        {**wheel_files({'a.so': b""}), "a.egg-info/PKG-INFO": "Name: a\nVersion: 1\n", "a.egg-info/requires.txt": "b"},
        {"a.conda": ("z", {"metadata.json": "", "pkg-a.tar.zst": ("t", LAYER),
                           "info-a.tar.zst": ("t", conda_info(CONDA_INDEX))})},
        {"conda-meta/a-1.json": json.dumps({**CONDA_INDEX, "channel": "a/linux-64", "files": ["a.so"]}), "a.so": b""},
        {"a.deb": ("a", {"debian-binary": "", "control.tar": ("t", {"control": CONTROL}), "data.tar": ("t", ROOT)})},
        {"metadata.config": HEX_METADATA, "contents.tar.gz": ("t", LAYER)},
        {"a/ebin/a.app": app_file(), "a/priv": Symlink("../usr"), "usr/a.so": b""},
        {"a-1.jar": ("z", {"META-INF/MANIFEST.MF": "Bundle-Version: 1\r\n 2\r\n",
                           "META-INF/maven/g/a/pom.properties": "artifactId=a\ngroupId=g\n"})},
    ]
    return [b"\1".join(records(each)) for each in trees]
