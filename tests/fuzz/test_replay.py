import subprocess

import pytest

from tests.fuzz.corpus import NAMES, write_corpus
from tests.support.run import BUILD


@pytest.mark.parametrize("name", NAMES)
def test_corpus_replays_cleanly(name):
    paths = write_corpus(name, "corpus")
    assert paths
    result = subprocess.run([BUILD / "replay" / f"{name}_fuzzer", *paths], capture_output=True, timeout=300)
    assert result.returncode == 0, result.stderr.decode(errors="replace")[-4000:]
