"""Images in each layout, and ways to tell whether a layer came from the cache."""
import gzip
import json
from pathlib import Path

from tests.support.build import image_files, tar
from tests.support.layouts import Store, config_of, new_docker_save, old_docker_save, sha256


def _listed(layers, name_of):
    tars = [tar(layer) for layer in layers]
    blobs, config = dict(map(name_of, tars)), json.dumps(config_of(tars)).encode()
    listed = {"Config": f"{sha256(config)}.json", "Layers": [name_of(each)[0] for each in tars]}
    return {**blobs, listed["Config"]: config, "manifest.json": json.dumps([listed])}


def _by_digest(data):
    packed = gzip.compress(data, mtime=0)
    return f"{sha256(packed)}.tar.gz", packed


def _sha512(layers):
    store = Store("sha512")
    return store.files(store.image(layers, compress=bytes))


def _skopeo(layers):
    store = Store()
    manifest = store.read(store.image(layers, compress=bytes))
    return {**{Path(name).name: data for name, data in store.blobs.items()}, "manifest.json": json.dumps(manifest),
            "version": "Directory Transport Version: 1.1\n"}


# Each takes layers, and gives the files of an image.
LAYOUTS = {
    "oci": image_files,
    "sha512": _sha512,
    "docker": new_docker_save,
    "old docker": lambda layers: old_docker_save({"demo:1": layers}),
    "podman": lambda layers: _listed(layers, lambda data: (f"{sha256(data)}.tar", data)),
    "crane": lambda layers: _listed(layers, _by_digest),
    "skopeo": _skopeo,
}


def with_ruined_layers(files):
    """The same image with zeros in place of its layers, which so can only come from the cache."""
    return {name: bytes(len(data)) if isinstance(data, bytes) and not data.startswith(b"{") else data
            for name, data in files.items()}


def entries(directory="cache"):
    return sorted(Path(directory).glob("*.cuvet-layer"))
