"""Small inputs that many tests share."""
import shutil

from tests.support.build import extension, wheel
from tests.support.run import FIXTURES

DEMO = FIXTURES / "demo" / "demo-1.0-cp312-abi3-linux_aarch64.whl"

# Markup of every format, terminal controls, and a link, a mention and an emoji as GitHub sees them.
HOSTILE_NAME = "a<img src=x onerror=alert(1)>&amp;\"'`|*_[l](http:x) @team #1 :tada: www.x.com \x1b[31m\n# h.so"


def demo_wheel():
    """A copy of the sample of "make demo", which fails on an Orin with JetPack 6.2."""
    return shutil.copy(DEMO, DEMO.name)


def gpu_wheel(*units, name="demo/_C.so", **options):
    return wheel({name: extension(units=units)}, **options)
