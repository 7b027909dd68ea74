"""The failures that the README shows are real."""
import re
from pathlib import Path

import pytest

from tests.support import cache, robot_image
from tests.support.run import ROOT, cuvet

EXAMPLES = re.findall(r"\$ cuvet (.*?)\n(.*?)\n```", (ROOT / "README.md").read_text(), re.S)


def fetch(word):
    if word == "robot":
        node = robot_image.arm(robot_image.MAIN, shared=False,
                               links=[robot_image.arm(soname="libnvbuf_utils.so.1.0.0")])
        return robot_image.variant(Path(word), {robot_image.NODE: node},
                                   step="RUN colcon build --packages-select camera")
    return cache.real_wheel("==".join(word.split("-")[:2])) if word.endswith(".whl") else word


@pytest.mark.parametrize("job", range(3))
def test_the_readme_shows_lines_of_a_real_report(job):
    command, shown = EXAMPLES[job]
    printed = iter(cuvet(*map(fetch, command.split()), code=1).out.splitlines())
    for line in shown.splitlines():
        assert any(each.startswith(line.removesuffix("...")) for each in printed), line
