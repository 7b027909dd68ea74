import json

from tests.support.reports import their_cyclonedx, their_spdx


def seeds():
    for theirs in (their_spdx, their_cyclonedx):
        yield json.dumps(theirs(files=[("a.so", "da39a3ee5e6b4b0d3255bfef95601890afd80709")])).encode()
    yield json.dumps({**their_cyclonedx(), "specVersion": "1.4", "metadata": {"tools": []}}).encode("utf-16")
