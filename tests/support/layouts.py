"""Image layouts beyond the plain one of build.py, ld.so.cache files, and ways to look at a merged file system."""
import gzip
import hashlib
import json
import re
import struct
import subprocess
from pathlib import Path

from tests.support.build import Symlink, fatbin, tar

OCI = "application/vnd.oci.image"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def marked(mark):
    """A small binary that a report tells from all others: its kernel is named after the mark."""
    return fatbin("80", kernel=f"k{mark:_>7}")


def mark_in(data):
    return re.search(rb"_Z8k(.{7})", data)[1].decode().lstrip("_")


def marks(report):
    """Each binary's path, with the mark that it was made with."""
    return {each["path"]: mark_in(each["units"][0]["kernels"][0].encode()) for each in report["files"]}


def image_volume(report):
    [volume] = [each for each in report["volumes"] if each["kind"] == "image"]
    return volume


def config_of(tars, architecture="amd64", **more):
    return {"architecture": architecture, "os": "linux",
            "rootfs": {"type": "layers", "diff_ids": [f"sha256:{sha256(each)}" for each in tars]}, **more}


class Store:
    """An OCI layout that is filled blob by blob."""

    def __init__(self, algorithm="sha256"):
        self.algorithm, self.blobs = algorithm, {}

    def blob(self, media_type, data, **more):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        digest = hashlib.new(self.algorithm, data).hexdigest()
        self.blobs[f"blobs/{self.algorithm}/{digest}"] = data
        return {"mediaType": media_type, "digest": f"{self.algorithm}:{digest}", "size": len(data), **more}

    def image(self, layers, platform="linux/amd64", name=None, compress=gzip.compress, **config):
        """Stores an image and returns its descriptor. A layer is files, or the bytes of a tar."""
        tars = [layer if isinstance(layer, bytes) else tar(layer) for layer in layers]
        platform = dict(zip(("os", "architecture", "variant"), platform.split("/")))
        manifest = {"schemaVersion": 2,
                    "config": self.blob(f"{OCI}.config.v1+json", config_of(tars, **platform, **config)),
                    "layers": [self.blob(f"{OCI}.layer.v1.tar+gzip", compress(each)) for each in tars]}
        return self.blob(f"{OCI}.manifest.v1+json", manifest, platform=platform, **self._named(name))

    def index(self, descriptors, name=None):
        return self.blob(f"{OCI}.index.v1+json", {"schemaVersion": 2, "manifests": descriptors}, **self._named(name))

    def attestation(self):
        manifest = {"schemaVersion": 2,
                    "config": self.blob(f"{OCI}.config.v1+json", config_of([b"{}"], "unknown", os="unknown")),
                    "layers": [self.blob("application/vnd.in-toto+json", {"predicate": {}})]}
        return self.blob(f"{OCI}.manifest.v1+json", manifest, platform={"os": "unknown", "architecture": "unknown"},
                         annotations={"vnd.docker.reference.type": "attestation-manifest"})

    @staticmethod
    def _named(name):
        return {"annotations": {"org.opencontainers.image.ref.name": name}} if name else {}

    @staticmethod
    def path(descriptor):
        return "blobs/" + descriptor["digest"].replace(":", "/")

    def read(self, descriptor):
        return json.loads(self.blobs[self.path(descriptor)])

    def files(self, *descriptors):
        return {**self.blobs, "index.json": json.dumps({"schemaVersion": 2, "manifests": descriptors}),
                "oci-layout": '{"imageLayoutVersion": "1.0.0"}'}


def old_docker_save(images):
    """What docker save wrote before version 25, for {tag or None: layers}. A repeated layer is a link."""
    files, first_copy, manifest = {}, {}, []
    for tag, layers in images.items():
        tars, names = [tar(layer) for layer in layers], []
        for data in tars:
            directory = sha256(f"layer {len(files)}".encode())
            names.append(f"{directory}/layer.tar")
            files[f"{directory}/VERSION"] = "1.0"
            files[names[-1]] = Symlink(f"../{first_copy[data]}") if data in first_copy else data
            first_copy.setdefault(data, names[-1])
        config = json.dumps(config_of(tars)).encode()
        files[f"{sha256(config)}.json"] = config
        manifest.append({"Config": f"{sha256(config)}.json", "RepoTags": tag and [tag], "Layers": names})
    return {**files, "manifest.json": json.dumps(manifest), "repositories": '{"demo":{"latest":"0"}}'}


def new_docker_save(layers, tag="demo:latest"):
    """What docker save writes from version 25: an OCI layout with plain layers, and the old list beside it."""
    store = Store()
    descriptor = store.image(layers, name=tag, compress=bytes)
    manifest = store.read(descriptor)
    listed = {"Config": store.path(manifest["config"]), "RepoTags": [tag],
              "Layers": [store.path(each) for each in manifest["layers"]]}
    return {**store.files(descriptor), "manifest.json": json.dumps([listed])}


def skopeo(*words):
    subprocess.run(["skopeo", "--insecure-policy", "copy", "-q", f"--tmpdir={Path.cwd()}", *words], check=True)


def ld_cache(libraries, form="new", order="<", abi=0x303):
    """An ld.so.cache for [(soname, path)], in the form "old", "new" or "compat"."""
    strings, offsets = b"", []
    for pair in libraries:
        offsets.append((len(strings), len(strings) + len(pair[0]) + 1))
        strings += "".join(f"{each}\0" for each in pair).encode()
    start = 48 + 24 * len(libraries)
    new = (b"glibc-ld.so.cache1.1" + struct.pack(f"{order}II20x", len(libraries), len(strings))
           + b"".join(struct.pack(f"{order}III12x", abi, start + key, start + value) for key, value in offsets))
    shift = start + len(libraries) % 2 * 4 if form == "compat" else 0
    old = (b"ld.so-1.7.0\0" + struct.pack(f"{order}I", len(libraries))
           + b"".join(struct.pack(f"{order}III", abi, shift + key, shift + value) for key, value in offsets))
    return {"new": new, "old": old, "compat": old + bytes(len(old) % 8) + new}[form] + strings
