"""--cache keeps what was found in each layer, and never changes a report."""
import gzip
import os
from pathlib import Path

import pytest

from tests.support.archives import flipped, zip_quine
from tests.support.build import image, image_files, tar, tree, write
from tests.support.layer_cache import LAYOUTS, entries, with_ruined_layers
from tests.support.layouts import marked, marks
from tests.support.run import cuvet, scan

LAYERS = [{"a.so": marked("a")}, {"b.so": marked("b")}]
CACHE = "--cache", "cache"


def found(report):
    return sorted(marks(report).values())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_hit_does_not_read_the_blob(layout):
    files = LAYOUTS[layout](LAYERS)
    expected = scan(write("in", tar(files)))
    assert scan("in", *CACHE) == expected and len(entries()) == 2
    ruined = with_ruined_layers(files)
    scan(write("in", tar(ruined)), code=3)
    assert scan("in", *CACHE) == expected
    assert found(scan("-", *CACHE, input=tar(ruined))) == ["a", "b"]
    assert found(scan(write("in.gz", gzip.compress(tar(ruined))), *CACHE)) == ["a", "b"]
    assert found(scan(tree("layout", ruined), *CACHE)) == ["a", "b"]


def test_only_a_new_top_layer_is_read():
    scan("-", *CACHE, input=tar(image_files(LAYERS)))
    before = {each: each.stat().st_ino for each in entries()}
    assert found(scan(image([*LAYERS, {"c.so": marked("c")}]), *CACHE)) == ["a", "b", "c"]
    assert len(entries()) == 3 and before == {each: each.stat().st_ino for each in before}


def test_it_is_off_unless_the_option_or_the_variable_names_a_directory():
    scan(image(LAYERS), env={"CUVET_CACHE": ""})
    assert os.listdir() == ["image.tar"]
    scan("image.tar", *CACHE, env={"CUVET_CACHE": "unused"})
    scan("image.tar", env={"CUVET_CACHE": "deep/down"})
    assert len(entries()) == len(entries("deep/down")) == 2 and not Path("unused").exists()


@pytest.mark.parametrize("layout", ["docker", "podman", "sha512"])
def test_a_layer_whose_digest_is_wrong_is_not_kept(layout):
    scan(write("in", tar(LAYOUTS[layout](LAYERS)).replace(b"k______a", b"k______x")), *CACHE, code=3)
    assert len(entries()) == 1


def test_a_cut_image_is_incomplete_although_its_layers_are_known():
    files = LAYOUTS["docker"](LAYERS)
    data = tar(sorted(files.items(), key=lambda each: len(each[1])))
    scan(write("in", data), *CACHE)
    data = data[:data.rindex(b"_Z8k")]
    assert scan(write("in", data), *CACHE, code=3) == scan("in", code=3)
    scan("-", *CACHE, input=data, code=3)


def test_an_id_of_the_old_docker_save_is_not_trusted():
    first, second = (tar(LAYOUTS["old docker"]([{"a.so": marked(mark)}])) for mark in "ab")
    assert found(scan(write("in", first), *CACHE)) == ["a"]
    assert found(scan(write("in", second), *CACHE)) == ["b"]
    assert "run again" in scan("-", *CACHE, input=first, code=3)["unread"][0]["reason"]
    assert found(scan("-", *CACHE, input=first)) == ["a"]


@pytest.mark.parametrize("words", [("--exclude", "a.so"), ("--max-name", "3"), ("--max-units", "1"), ("-f", "spdx")])
def test_options_that_change_a_scan_have_entries_of_their_own(words):
    path, env = image([{"a.so": marked("a") * 2}]), {"SOURCE_DATE_EPOCH": "0"}
    for each in (), words, ():
        assert cuvet("scan", path, *each, *CACHE, code=None, env=env).out == \
            cuvet("scan", path, *each, code=None, env=env).out
    assert entries()


def test_a_hit_counts_against_the_limits():
    layers = [{f"{name}{number}": b"" for number in range(30)} for name in "ab"]
    for layer in layers:
        scan(image([layer]), *CACHE, "--max-members", 50)
    assert scan(image(layers), *CACHE, "--max-members", 50, code=3) == scan("image.tar", "--max-members", 50, code=3)


def test_a_layer_that_meets_the_limit_of_depth_is_read_again_at_another():
    files = image_files([{"r.zip": zip_quine()}])
    for path in write("in", tar(files)), tree("layout", files), "in":
        assert scan(path, *CACHE, code=3) == scan(path, code=3)


@pytest.mark.parametrize("spoil", [
    lambda data, other: b"", lambda data, other: data[:-1], lambda data, other: data + b"\0",
    lambda data, other: flipped(data, data.index(b"_Z8k") + 5), lambda data, other: other,
], ids=["empty", "cut", "longer", "altered", "foreign"])
def test_a_bad_entry_is_ignored_and_written_anew(spoil):
    expected = scan(image(LAYERS), *CACHE)
    path, other = entries()
    data = path.read_bytes()
    path.write_bytes(spoil(data, other.read_bytes()))
    assert scan("image.tar", *CACHE) == expected and path.read_bytes() == data


def test_a_pipe_in_place_of_an_entry_is_not_waited_for():
    expected = scan(image(LAYERS), *CACHE)
    path = entries()[0]
    path.unlink()
    os.mkfifo(path)
    assert scan("image.tar", *CACHE, timeout=60) == expected and path.is_file()


def test_a_cache_that_cannot_be_written_costs_one_warning():
    expected = cuvet("scan", image(LAYERS)).out
    result = cuvet("scan", "image.tar", "--cache", write("file", "") / "cache")
    assert result.out == expected
    assert result.err == "cuvet: warning: file/cache: cannot write to the cache: Not a directory\n"


def test_the_entry_that_has_gone_unused_longest_goes_first():
    own, by_mark = write("cache/notes.txt", bytes(100_000)), {}
    for age, mark in enumerate("ab"):
        scan(image([{"x.so": marked(mark)}], f"{mark}.tar"), *CACHE)
        [by_mark[mark]] = set(entries()) - set(by_mark.values())
        os.utime(by_mark[mark], (age, age))
    scan("a.tar", *CACHE)
    scan(image([{"x.so": marked("c")}]), *CACHE, "--cache-size", by_mark["a"].stat().st_size * 5 // 2)
    assert len(entries()) == 2 and by_mark["a"].exists() and not by_mark["b"].exists() and own.exists()
    scan("b.tar", *CACHE, "--cache-size", 1)
    assert not entries()


def test_extract_reads_every_layer():
    env = {"CUVET_CACHE": "cache"}
    scan(image(LAYERS), env=env)
    cuvet("extract", "image.tar", "-o", "out", env=env)
    assert len(list(Path("out").rglob("*.cubin"))) == 2
