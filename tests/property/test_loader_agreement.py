"""cuvet against the machine's own loader, on a few random graphs. tests/conformance runs many more, with others."""
import pytest

from tests.support.glibc import Glibc
from tests.support.library_graphs import compare_many


@pytest.mark.parametrize("is_root", [False, True], ids=["directory", "root"])
def test_random_graphs_load_as_the_real_loader_says(is_root):
    outcomes = compare_many(Glibc(), range(60), is_root)
    if outcomes is None:
        pytest.skip("this user can neither chroot nor make a user namespace")
    assert outcomes["loads"] >= 10 and outcomes["missing-library"] >= 5 and len(outcomes) >= 7, outcomes
