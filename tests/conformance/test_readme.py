import re
import shlex
from pathlib import Path

from tests.support import cache
from tests.support.run import ROOT, cuvet


def test_the_failure_that_the_readme_shows_is_real():
    command, shown = re.search(r"\$ cuvet (.*?)\n(.*?) \.\.\.\n```", (ROOT / "README.md").read_text(), re.S).groups()
    wheel = cache.real_wheel(cache.JAX_FOR_AARCH64[1], "aarch64")
    Path(wheel.name).symlink_to(wheel)
    assert cuvet(*shlex.split(command), code=1).out.startswith(shown)
