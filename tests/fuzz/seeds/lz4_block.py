from tests.support.device import IMAGES, first_entry, payload


def seeds():
    for name in "cuda12.4-p80", "cuda12.4-s90-compressed", "cuda13.0-s90-speed":
        yield payload(first_entry(IMAGES / f"{name}.fatbin"))
