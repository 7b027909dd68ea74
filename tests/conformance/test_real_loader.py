"""cuvet against glibc's loader under RTLD_NOW: whether a graph loads, with which copies, and how it fails."""
import pytest

from tests.support.library_graphs import compare_many


@pytest.mark.parametrize("is_root", [False, True], ids=["directory", "root"])
def test_a_thousand_random_graphs_load_as_the_real_loader_says(is_root):
    outcomes = compare_many(range(1000, 2000), is_root)
    if outcomes is None:
        pytest.skip("this user can neither chroot nor make a user namespace")
    print(outcomes)
    assert min(outcomes[each] for each in ["loads", "missing-library", "missing-version", "missing-symbol"]) >= 25
