"""A library whose long exports are abbreviated binds as any other does."""
import pytest

from tests.support import build
from tests.support.loading import extension, library, summary, system
from tests.support.run import check, cuvet, scan
from tests.support.shared_object import Export, Import

SONAME = "libmany.so"
STEM = "_ZN" + "4long" * 60
LONGER_THAN_ANY_WINDOW = "x" * 300_000
NAMES = [f"{STEM}{number}" for number in range(8000)]


def provider(*more, **options):
    return library(SONAME, exports=[*NAMES, *more], **options)


def faults(defined, *imports):
    wheel = build.wheel({"demo/_C.so": extension(SONAME, imports=imports, runpath="$ORIGIN"),
                         f"demo/{SONAME}": defined})
    return [subject for _, _, subject in summary(check(wheel, "--target", "h100:580", code=None))]


@pytest.mark.parametrize("name", ["short", "y" * 63, "y" * 64, STEM, LONGER_THAN_ANY_WINDOW], ids=len)
def test_a_name_is_found_only_when_it_is_there_to_its_last_byte(name):
    defined = provider(name + "a")
    assert faults(defined, *NAMES[::97], name + "a") == []
    assert faults(defined, *NAMES[::97], name + "b") == [name + "b"]
    assert faults(provider(name), name) == []


def test_each_version_of_a_name_is_told_apart():
    defined = provider(Export(STEM, "V1", hidden=True), Export(STEM, "V2"), versions=["V1", "V2", "V3"])
    assert [faults(defined, Import(STEM, node, SONAME)) for node in ("V1", "V2", "V3")] == [[], [], [STEM]]


def test_its_own_imports_and_its_entry_point_keep_their_names():
    file, = scan(build.write("x.so", provider(f"PyInit_{STEM}", imports=[STEM])))["files"]
    assert file["python_module"] and file["soname"] == SONAME
    assert STEM in str(file["imports"])


def test_a_captured_machine_stores_whole_names():
    root = build.tree("root", {**system(), "usr/lib/libcudnn.so.9": library("libcudnn.so.9", exports=NAMES)})
    cuvet("targets", "--capture", "--sysroot", root, "-o", "device.json")
    with open("device.json") as file:
        assert NAMES[-1] in file.read()
