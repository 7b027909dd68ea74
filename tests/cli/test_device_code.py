"""What scan finds: every form of device code, wherever it lies, and nothing that only looks like it."""
import csv
import gzip
import marshal
import random
import re
import struct

import pytest

from tests.support.build import FATBIN_HEADER, FATBIN_MAGIC, container, fatbin, real_entries, tree, write, zip_bytes
from tests.support.device import (DEVICE, IMAGES, LARGE_KERNELS, archs, changed, cubin, entry_header, field,
                                  first_entry, holding, payload, ptx, unzstd, with_payload, zstd, zstd_fatbin)
from tests.support.run import FIXTURES, file_named, scan

MIB = 1 << 20
ISA_OF_TOOLKIT = {"12.4": "8.4", "13.0": "9.0", "13.2": "9.2", "13.5": "9.5"}
NOISE = random.Random(1).getrandbits(8 * 999).to_bytes(999, "little")


def units_of(data, name="in.bin"):
    """The units in data, which must be the same from a file on disk and from a stream."""
    tree("disk", {name: data})
    write("stream.zip", zip_bytes({name: data}))
    found = [[unit for file in scan(path)["files"] for unit in file["units"]] for path in ("disk", "stream.zip")]
    assert found[0] == found[1]
    return found[0]


def test_every_fatbin_from_nvcc_has_the_entries_of_its_recipe():
    report = scan(IMAGES)
    rows = csv.DictReader((FIXTURES / "driver" / "results.tsv").read_text().splitlines(), delimiter="\t")
    rows = [row for row in rows if re.match(r"cuda.*\.fatbin", row["file"])]
    assert len(rows) > 50
    for row in rows:
        toolkit = row["file"][len("cuda"):].split("-")[0]
        [unit] = file_named(report, "/" + row["file"])["units"]
        recipe = row["recipe"].replace("code=compute", "code=tile") if "-tile-" in row["file"] else row["recipe"]
        assert sorted(archs(unit)) == sorted(re.findall(r"code=((?:sm|compute|lto|tile)_\w+)", recipe)), row
        assert {entry["isa"] for entry in unit["entries"] if entry["kind"] == "ptx"} <= {ISA_OF_TOOLKIT[toolkit]}
        kinds = {entry["kind"] for entry in unit["entries"]}
        assert unit.get("toolkit") == (toolkit if "sass" in kinds else None), row
        assert (unit["kernels"], unit.get("kernels_unknown")) \
            == (([], True) if kinds <= {"lto", "tile"} else (["probe"], None))


@pytest.mark.parametrize("name, compression", [("cuda12.4-p80-plain", None), ("cuda12.4-s90-compressed", "lz4"),
                                               ("cuda13.0-s90-speed", "lz4"), ("cuda13.0-s90-size", "zstd")])
def test_compression_is_reported(name, compression):
    [unit] = units_of((IMAGES / f"{name}.fatbin").read_bytes())
    assert unit["entries"][0].get("compression") == compression


def test_relocatable_fatbins_keep_their_ptx_and_toolkit():
    [file] = scan(IMAGES / "libk-cuda13.2-s80_p80-rdc.so")["files"]
    assert [(unit["section"], unit.get("device_linked", False), unit["toolkit"], archs(unit))
            for unit in file["units"]] \
        == [(".nv_fatbin", True, "13.2", ["sm_80"]), ("__nv_relfatbin", False, "13.2", ["compute_80", "sm_80"])]


@pytest.mark.parametrize("name, toolkit", [("cuda12.4-s80-lz4", "12.4"), ("cuda12.9-s100a-zstd", "12.9"),
                                           ("cuda13.2-s90a-zstd", "13.2"), ("cuda13.2-s90-rdc", "13.2")])
def test_large_cubins_give_kernels_and_not_other_functions(name, toolkit):
    [unit] = units_of((DEVICE / f"large-{name}.fatbin").read_bytes())
    assert (unit["kernels"], unit["toolkit"]) == (LARGE_KERNELS, toolkit)


def test_large_cubin_whose_start_misleads_is_read_by_its_section_table():
    content = unzstd(payload(first_entry(DEVICE / "large-cuda13.2-s90a-zstd.fatbin")))
    renamed = content.replace(b"\0.text.plain\0", b"\0.text.other\0", 1)
    assert renamed != content
    [unit] = units_of(zstd_fatbin(real_entries("13.0")["90"], renamed))
    assert unit["kernels"] == LARGE_KERNELS


def test_kernels_come_from_a_larger_entry_when_the_smallest_has_none():
    [unit] = units_of((DEVICE / "partial-cuda12.4-s80_s90.fatbin").read_bytes())
    assert unit["kernels"] == ["newer_only"]


def test_index_entries_are_skipped_and_unknown_kinds_are_kept():
    entry = real_entries("12.4")["80"]
    [unit] = units_of(container(changed(entry, kind=32) + changed(entry, kind=512)))
    assert [(each["kind"], each["raw_kind"]) for each in unit["entries"]] == [("unknown", 512)]
    assert unit["kernels_unknown"]


def test_unknown_compression_leaves_the_kernels_unknown():
    entry = real_entries("12.4")["80"]
    [unit] = units_of(container(changed(entry, flags=field(entry, "flags") | 0x1000)))
    assert (archs(unit), unit["entries"][0]["compression"], unit["kernels_unknown"]) == (["sm_80"], "unknown", True)


@pytest.mark.parametrize("toolkit, target", [("12.4", "50"), ("12.4", "90"), ("12.4", "90a"), ("12.8", "120"),
                                             ("12.9", "100"), ("12.9", "100a"), ("13.0", "75"), ("13.0", "110")])
@pytest.mark.parametrize("pack", [bytes, zstd, lambda data: zstd(data, "--no-content-size")])
def test_bare_cubins_are_found_stored_or_in_a_zstd_frame(toolkit, target, pack):
    code = pack(cubin(target, toolkit))
    [unit] = units_of(NOISE + code + NOISE)
    assert (unit["form"], unit["offset"], unit["size"], archs(unit), unit["toolkit"], unit["kernels"]) \
        == ("cubin", len(NOISE), len(code), [f"sm_{target}"], toolkit, ["_Z8kernel_aPi"])


@pytest.mark.parametrize("name", ["cuda12.4-s90a.cubin", "cuda13.2-s90a.cubin"])
def test_cubin_file_keeps_its_specific_target(name):
    [file] = scan(IMAGES / name)["files"]
    assert (file["format"], archs(file["units"][0])) == ("cubin", ["sm_90a"])


def test_flag_that_means_specific_from_sm_90_on_does_not_before():
    code = bytearray(cubin("60"))
    code[49] |= 0x08
    assert archs(units_of(bytes(code))[0]) == ["sm_60"]


@pytest.mark.parametrize("name, arch", [("cuda12.9-s100a-zstd", "sm_100a"), ("cuda13.2-s90a-zstd", "sm_90a"),
                                        ("cuda13.2-s90-rdc", "sm_90")])
def test_large_cubin_in_a_bare_frame_keeps_its_target_and_size(name, arch):
    frame = payload(first_entry(DEVICE / f"large-{name}.fatbin"))
    [unit] = units_of(NOISE + frame + NOISE)
    assert (archs(unit), unit["size"], unit["kernels"]) == ([arch], len(frame), LARGE_KERNELS)


def test_code_outside_the_named_sections_is_found_with_its_section():
    data = b"x" + fatbin("80 p80") + b"y" + cubin("86") + zstd(cubin("89")) + ptx() + b"\0"
    assert [(unit["form"], unit["section"], archs(unit)) for unit in units_of(holding(data, ".cask_resource"))] == [
        ("fatbin", ".cask_resource", ["sm_80", "compute_80"]), ("cubin", ".cask_resource", ["sm_86"]),
        ("cubin", ".cask_resource", ["sm_89"]), ("ptx", ".cask_resource", ["compute_61"])]


def test_code_across_the_edge_of_a_block_is_found():
    block = 128 << 10
    for code in fatbin("80"), cubin(), zstd(cubin()), ptx() + b"\0":
        data = b"".join(bytes(2 * block - len(code) - 1) + code for _ in range(12))
        assert len(units_of(bytes(len(code) + 3) + data)) == 12


def test_lz4_that_leaves_a_ptx_header_readable_gives_no_second_module():
    data = (IMAGES / "cuda12.4-p80.fatbin").read_bytes()
    assert b".version 8.4" in data
    assert [unit["form"] for unit in units_of(holding(data))] == ["fatbin"]


def test_fatbin_larger_than_memory_is_read_from_a_stream():
    entry = real_entries("12.4")["90"]
    big = with_payload(entry, payload(entry) + bytes(15 * MIB))
    data = container(real_entries("12.4")["80"] + big + big)
    [file] = scan(write("in.gz", gzip.compress(data + fatbin("86"), 1)))["files"]
    assert [(archs(unit), unit["kernels"]) for unit in file["units"]] \
        == [(["sm_80", "sm_90", "sm_90"], ["_Z8kernel_aPi"]), (["sm_86"], ["_Z8kernel_aPi"])]


def test_ptx_larger_than_memory_gives_every_kernel():
    body = b".entry k%d()\n{\n" + b"\tadd.s32 %%r1, %%r1, 1;\n" * 5000 + b"}\n"
    text = b".version 8.4\n.target sm_80\n" + b"".join(body % number for number in range(100)) + b"\0"
    [unit] = units_of(zstd_fatbin(real_entries("12.4")["p80"], text))
    assert unit["kernels"] == sorted(f"k{number}" for number in range(100))


@pytest.mark.parametrize("text", [
    ptx(),
    ptx().replace(b"\n", b"\r\n"),
    b"\xef\xbb\xbf" + ptx(),
    b"/* \xc2\xa9 " + b"a long licence " * 500 + b"*/\n" + ptx(),
    b".version\t7.4 /* a */ .target compute_61, texmode_independent\n.entry add {ret;}",
    ptx() + b'// .entry commented()\n.extern .entry elsewhere();\n.file 1 "{.entry quoted("\n.func helper() { ret; }',
    ptx() + b"\0",
    ptx().replace(b".visible", b".global .b8 x;\n#line 7\n.visible"),
])
def test_loose_ptx_is_read_as_people_save_it(text):
    [file] = scan(write("kernel.ptx", text))["files"]
    [unit] = file["units"]
    assert (file["format"], archs(unit), unit["entries"][0]["isa"], unit["kernels"]) \
        == ("ptx", ["compute_61"], "7.4", ["add"])


def test_unterminated_ptx_strings_end_where_their_text_does():
    first, second = ptx(), ptx("sm_90a", "8.0", "mul")
    data = b"called `Option::unwrap()`" + first + second + b"src/main.rs; .entry not_ptx() {}"
    library = holding(data, machine="aarch64")
    assert [(library[unit["offset"]:][:unit["size"]], archs(unit), unit["kernels"]) for unit in units_of(library)] \
        == [(first, ["compute_61"], ["add"]), (second, ["compute_90a"], ["mul"])]


@pytest.mark.parametrize("text", [b".version %s\n.target %s\n", b".version %d.%d or later", b".version 99.9",
                                  b".version\n7.4\n.target sm_61\n", b".version 7.4\n.target sm_%d\n",
                                  b".version 7.4\n.address_size 64\n.target sm_61\n"])
def test_near_misses_are_not_ptx(text):
    assert units_of(holding(text + b"\0")) == []


@pytest.mark.parametrize("rest", [b".entry %s()\n{ ret; }", b".entry kernel_{0}() {{ ret; }}", b".entry start(\n",
                                  b".entry start()\n{\n"])
def test_templates_in_a_ptx_generator_have_no_kernel(rest):
    [unit] = units_of(holding(b".version 7.4\n.target sm_61\n" + rest + b"\0"))
    assert unit["kernels"] == []


@pytest.mark.parametrize("name, data", [
    ("test_jit.py", b'SOURCE = """\n' + ptx() + b'"""\n'),
    ("kernel.h", b'#pragma once\nconst char *code = R"(\n' + ptx() + b')";\n'),
    ("guide.md", b"# Example\n\n```\n" + ptx() + b"```\n"),
    ("test_jit.cpython-311.pyc", b"\xa7\r\r\n" + bytes(12) + marshal.dumps(compile(f"S = {ptx()!r}", "f", "exec"))),
])
def test_ptx_that_source_code_or_prose_quotes_is_not_device_code(name, data):
    assert units_of(data, name) == []


def test_ptx_in_the_data_after_a_script_is_found():
    assert len(units_of(b"#!/bin/sh\n" + b"# installer\n" * 200 + b"\0" + ptx() + b"\0")) == 1


def test_false_magics_are_no_damage_and_hide_nothing():
    header = FATBIN_HEADER.pack(FATBIN_MAGIC, 1, 16, 4096)
    false = [struct.pack("<I", FATBIN_MAGIC), header, container(b""), header + entry_header(),
             cubin()[:64], zstd(b"not a cubin" * 99), zstd(cubin())[:9], b".version"]
    library = holding(b"\xff".join(false) + b"\xff" * 4096 + fatbin("90"))
    assert [archs(unit) for unit in units_of(library)] == [["sm_90"]]


@pytest.mark.parametrize("tail", [0, 20 * MIB])
def test_false_fatbin_that_would_cover_the_elf_tables_leaves_them_readable(tail):
    marker = container(entry_header(kind=8, payload_size=0))
    library = holding(marker, soname="libx.so.1", source="int puts(); void f(void) { puts(); }") + bytes(tail)
    start = library.index(marker)
    rest = library[start + len(marker):]
    library = library[:start] + container(entry_header(kind=8, payload_size=len(rest)) + rest)
    [file] = scan("-", input=library)["files"]
    assert (file["soname"], file["units"], file["needs"][0]["soname"]) == ("libx.so.1", [], "libc.so.6")


def test_fatbin_right_after_an_unterminated_ptx_string_is_found():
    assert [unit["form"] for unit in units_of(b"\1" + ptx() + fatbin("80"))] == ["ptx", "fatbin"]
