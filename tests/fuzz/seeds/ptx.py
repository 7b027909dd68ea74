from tests.support.device import IMAGES, STUBS, first_entry, payload, ptx, unzstd


def seeds():
    yield unzstd(payload(first_entry(STUBS / "needs90a-p90.fatbin")))
    yield (IMAGES / "cuda13.2-p90a.ptx").read_bytes()
    yield ptx() + ptx("compute_100f", "8.8") + b"text"
    yield (b'\xef\xbb\xbf/* a */ .version 7.4 .target sm_61\n.global .b8 a[2] = {1, 2};\n'
           b'.extern .entry b();\n.file 1 "\\""\0')
