from tests.support.device import IMAGES, ptx


def seeds():
    yield (IMAGES / "cuda13.2-p90a.ptx").read_bytes()
    yield ptx() + ptx("compute_100f", "8.8") + b"text"
    yield (b'\xef\xbb\xbf/* a */ .version 7.4 .target sm_61\n.global .b8 a[2] = {1, 2};\n'
           b'.extern .entry b();\n.file 1 "\\""\0')
