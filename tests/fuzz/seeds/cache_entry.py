import tempfile
from pathlib import Path

from tests.support.build import Symlink, calling, extension, fake, image, zip_bytes
from tests.support.layer_cache import entries
from tests.support.run import cuvet


def seeds():
    module = extension(calling("f"), links=[fake("libf.so.1", "f")], units=["80 90a p90"])
    layers = [{"a.so": module, "l": Symlink("a")},
              {"a.zip": zip_bytes({"cut.so": module[:2000]}), "etc/os-release": "ID=x"}]
    with tempfile.TemporaryDirectory() as top:
        cuvet("scan", image(layers, Path(top, "image.tar")), "--cache", top, code=None)
        for path in entries(top):
            yield path.read_bytes().partition(b"\n")[2][:-8]
