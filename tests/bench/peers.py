"""What people run instead. Each runs once, on a warm page cache, and works offline."""
import shutil

from tests.bench.measure import TIMED_OUT, run
from tests.support import cache

# syft and cudabom are stopped after this long, so that the whole benchmark stays short.
MOST_SECONDS = 30
MOST_SECONDS_FOR_IMAGE = 110

LIST_CODE = """find "$1" -type f \\( -name '*.so' -o -name '*.so.*' \\) -exec "$0" -all -lelf -lptx {} \\;"""


def _finished(result, name):
    assert result.code in (0, TIMED_OUT), f"exit {result.code} from {name}"
    return result


def _cuobjdump():
    return cache.cuda_tools("12.9") / "cuobjdump"


def cuobjdump(directory):
    return _finished(run("sh", "-c", LIST_CODE, _cuobjdump(), directory), "cuobjdump")


def unzip_and_cuobjdump(wheel, scratch):
    result = run("sh", "-c", f'unzip -q "$2" -d "$1" && {LIST_CODE}', _cuobjdump(), scratch / "unzipped", wheel)
    shutil.rmtree(scratch / "unzipped")
    return _finished(result, "unzip")


def syft(source, scratch, most_seconds=MOST_SECONDS):
    return _finished(run(cache.peers() / "syft", "scan", "-q", "-o", "spdx-json", source, most_seconds=most_seconds,
                         env={"SYFT_CHECK_FOR_APP_UPDATE": "false", "TMPDIR": str(scratch)}), "syft")


def syft_on_wheel(wheel, scratch):
    """syft opens a wheel only when it is named as a zip."""
    shutil.copy(wheel, scratch / "wheel.zip")
    return syft(f"file:{scratch / 'wheel.zip'}", scratch)


def syft_on_image(image, scratch):
    return syft(f"oci-archive:{image}", scratch, MOST_SECONDS_FOR_IMAGE)


def cudabom(path):
    """Its exit code is left to the caller: it does not take every kind of input."""
    return run(cache.python_tools("cudabom", "cudabom==0.1.0") / "cudabom", "scan", "-q", "--format", "json", path,
               most_seconds=MOST_SECONDS)
