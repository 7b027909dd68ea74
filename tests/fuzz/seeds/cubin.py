from tests.support.device import DEVICE, IMAGES, cubin, first_entry, payload, unzstd


def seeds():
    yield payload(first_entry(IMAGES / "cuda13.0-guarded90a-s90.fatbin"))
    yield from (cubin(target, toolkit) + bytes(2048) for target, toolkit in [("90a", "12.4"), ("100a", "12.9")])
    yield (IMAGES / "cuda13.2-s90a.cubin").read_bytes()
    yield unzstd(payload(first_entry(DEVICE / "large-cuda13.2-s90-rdc.fatbin")))[:8192]
