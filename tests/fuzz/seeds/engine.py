from tests.support.engines import engine, rtx_engine, with_json_prefix


def seeds():
    yield from (engine(release, 87) for release in ["7.1.3.0", "8.2.1.8", "8.6.2.3", "10.3.0.30", "10.9.0.34"])
    yield rtx_engine(0x11)
    yield with_json_prefix(engine("10.9.0.34", 120, level=1))
