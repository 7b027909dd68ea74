"""Reports are the same bytes with and without --cache, on random stacks of layers, with damage and with races."""
import functools
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support.archives import ar, flipped
from tests.support.build import calling, extension, fake, library, tar, wheel_files, write, zip_bytes
from tests.support.layer_cache import LAYOUTS, entries
from tests.support.layer_stacks import random_stack
from tests.support.layouts import ld_cache
from tests.support.run import FIXTURES, cuvet

COMMANDS = [
    (["scan", "in", "--exports"], ["json"]),
    (["scan", "in"], ["text", "json", "markdown", "html", "spdx", "cyclonedx"]),
    (["check", "in", "--target", "t4:535", "--target", "jetson-orin-nano:6.2"],
     ["text", "json", "markdown", "html", "sarif", "junit"]),
    (["diff", "old", "in"], ["text", "json", "markdown", "html"]),
]


@functools.cache
def groups_of_files():
    """Every fixture, so that a new kind of fact is compared as soon as it has one, and some files that interact."""
    runtime = fake("libcudart.so.12", "cudaMalloc")
    module = extension(calling("cudaMalloc", "absent"), links=[runtime], units=["80 90a p90"])
    return [{f"opt/{path.relative_to(FIXTURES)}": path.read_bytes()} for path in sorted(FIXTURES.rglob("*"))
            if path.is_file() and path.stat().st_size < 300_000] + [
        {"usr/lib/libcudart.so.12": runtime, "etc/os-release": "ID=debian\n",
         "etc/ld.so.cache": ld_cache([("libcudart.so.12", "/usr/lib/libcudart.so.12")])},
        {f"site-packages/{name}": data for name, data in wheel_files({"demo/_C.so": module}).items()},
        {"opt/cut.so": module[:3000], "opt/cut.zip": zip_bytes({"a.so": module})[:-9], "opt/libnone.so": "text"},
        {"opt/libx.a": ar({"x.o": library(flags=["-c"], shared=False, units=["75"])})},
    ]


def random_layers(seed):
    rng, layers = random.Random(seed), [list(layer) for layer in random_stack(seed)]
    for number, group in enumerate(groups_of_files()):
        if number % len(LAYOUTS) == seed % len(LAYOUTS) or number >= len(groups_of_files()) - 4:
            rng.choice(layers).extend(group.items())
    return layers


def reports(name, *more):
    written = []
    for words, formats in COMMANDS:
        result = cuvet(*words, *more, "--verbose", *(f"--report={each}={name}.{each}" for each in formats), code=None,
                       env={"SOURCE_DATE_EPOCH": "0"})
        assert result.code != 2, result.err
        written += [result.code, result.out, result.err, *(Path(f"{name}.{each}").read_bytes() for each in formats)]
    return written


def spoil(rng, path):
    data = path.read_bytes()
    path.write_bytes(rng.choice([data, data[:rng.randrange(len(data))], flipped(data, rng.randrange(len(data))),
                                 rng.choice(entries()).read_bytes()]))


@pytest.mark.parametrize("seed", range(len(LAYOUTS)))
def test_reports_are_the_same_bytes(seed):
    rng, layout, layers = random.Random(seed), list(LAYOUTS.values())[seed % len(LAYOUTS)], random_layers(seed)
    write("in", tar(layout(layers)))
    write("old", tar(layout(layers[:-1] or layers)))
    expected = reports("plain")
    assert reports("cold", "--cache", "cache") == expected and entries()
    assert reports("warm", "--cache", "cache") == expected
    for path in entries():
        spoil(rng, path)
    # One of those that race keeps emptying the cache.
    with ThreadPoolExecutor() as pool:
        racing = [pool.submit(reports, size, "--cache", "cache", "--cache-size", size) for size in ("1K", "9M", "1G")]
    assert all(each.result() == expected for each in racing)
