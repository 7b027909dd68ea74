"""Runs each cmocka program, tests/unit/NAME_test.c."""
import subprocess

import pytest

from tests.support.run import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests" / "unit").glob("*_test.c")))
def test_unit(name):
    result = subprocess.run([BUILD / "unit" / name], cwd=ROOT, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout + result.stderr
