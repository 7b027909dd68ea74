"""cuvet against glibc's loaders under RTLD_NOW: whether a graph loads, with which copies, and how it fails."""
import platform

import pytest

from tests.support.glibc import DEBIAN, Glibc, fetched
from tests.support.library_graphs import compare_many

HERE = platform.machine()
COMMON = ["loads", "missing-library", "missing-version", "missing-symbol"]
REFUSALS = ["header", "segment-alignment", "program", "no-dlopen", "version-records", "unloaded-version-file",
            "static-tls", "static-tls in sum"]


def outcomes_of(glibc, first, count):
    """Half of the graphs are directories, and half are root file systems."""
    in_roots = compare_many(glibc, range(first, first + count, 2), True)
    if in_roots is None:
        pytest.skip("this user can neither chroot nor make a user namespace")
    # With large pages, qemu cannot preload the C library that a directory needs.
    outcomes = in_roots + compare_many(glibc, range(first + 1, first + count, 2), glibc.page_size > 4096)
    print(glibc.machine, glibc.release, glibc.page_size, dict(outcomes))
    return outcomes


@pytest.mark.parametrize("release", DEBIAN)
def test_two_thousand_random_graphs_load_as_the_real_loader_says(release):
    outcomes = outcomes_of(Glibc(fetched(release, HERE)), 1000, 2000)
    assert min(outcomes[each] for each in COMMON) >= 50 and all(outcomes[each] for each in REFUSALS)
    assert bool(outcomes["executable-stack"]) == (release == "2.41")


@pytest.mark.skipif(HERE == "aarch64", reason="the page size is qemu's to choose")
@pytest.mark.parametrize("page_size", [4096, 65536])
@pytest.mark.parametrize("release", DEBIAN)
def test_aarch64_agrees_in_small_and_in_large_pages(release, page_size):
    outcomes = outcomes_of(Glibc(fetched(release, "aarch64"), "aarch64", page_size), 4000, 300)
    assert all(outcomes[each] for each in COMMON) and bool(outcomes["page-size"]) == (page_size > 4096)
