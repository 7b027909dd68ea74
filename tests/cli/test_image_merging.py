"""Layers merge as a runtime merges them, and an image keeps what the checks need."""
import pytest

from tests.support.build import DIRECTORY, Hardlink, Symlink, image, library, tar, tree, wheel_files, write
from tests.support.layouts import Store, image_volume, ld_cache, marked, marks
from tests.support.run import cuvet, file_named, scan

A, B, C = marked("a"), marked("b"), marked("c")

STACKS = {
    "a whiteout removes a subtree": ([{"d/e/a": A, "b": B}, {".wh.d": b""}], {"b": "b"}),
    "a whiteout spares its own layer": ([{"d/a": A}, {"d/b": B, ".wh.d": b""}], {"d/b": "b"}),
    "an opaque directory, last in its tar": ([{"d/e/a": A, "c": C}, {"d/e/b": B, "d/.wh..wh..opq": b""}],
                                             {"d/e/b": "b", "c": "c"}),
    "an opaque top": ([{"a": A}, {".wh..wh..opq": b"", "b": B}], {"b": "b"}),
    "a whiteout of a link spares its target": ([{"d/a": A, "l": Symlink("d")}, {".wh.l": b""}], {"d/a": "a"}),
    "whiteouts of no name do nothing": ([{"d/a": A}, {".wh.": b"", "d/.wh..": b"", "d/.wh...": b""}], {"d/a": "a"}),
    "a file replaces a directory": ([{"d/a": A}, {"d": B}], {"d": "b"}),
    "a directory replaces a link": ([{"usr/lib/a": A, "lib": Symlink("usr/lib")},
                                     {"lib": DIRECTORY, "lib/.wh..wh..opq": b"", "lib/b": B}],
                                    {"usr/lib/a": "a", "lib/b": "b"}),
    "a write goes through a link": ([{"usr/lib": DIRECTORY, "lib": Symlink("/usr/lib")}, {"lib/a": A}],
                                    {"usr/lib/a": "a"}),
    "a link cannot lead out": ([{"l": Symlink("../../../tmp")}, {"l/a": A, "../../b": B}], {"tmp/a": "a", "b": "b"}),
    "a hard link keeps the old bytes": ([{"a": A, "h": Hardlink("a")}, {"a": B}], {"a": "b", "h": "a"}),
    "a hard link to a lower layer": ([{"a": A}, {"h": Hardlink("a"), ".wh.a": b""}], {"h": "a"}),
    "a file gives way to an implied directory": ([{"d": A}, {"d/b": B}], {"d/b": "b"}),
    "so does a loop of links": ([{"l": Symlink("l")}, {"l/b": B}], {"l/b": "b"}),
}


@pytest.mark.parametrize("rule", STACKS)
def test_layers_merge_by_each_rule(rule):
    layers, expected = STACKS[rule]
    assert marks(scan(image(layers))) == {f"image.tar!/{name}": mark for name, mark in expected.items()}


def test_a_package_is_gone_when_its_directory_becomes_a_link():
    installed = {f"d/{name}": data for name, data in wheel_files({"demo/_C.so": A}).items()}
    assert [each["name"] for each in scan(image([installed]))["packages"]] == ["demo"]
    report = scan(image([installed, {"e": DIRECTORY, "d": Symlink("e")}]))
    assert (report["packages"], report["files"]) == ([], [])


def test_removed_binaries_are_remembered_and_do_not_count():
    again = {"again": C}
    report = scan(image([{"a": A, "d/b": B}, again, {"a": library()}, {".wh.d": b""}, again]))
    assert [(each["name"], each["added_by"], each["removed_by"]) for each in report["removed"]] \
        == [("a", 1, 3), ("d/b", 1, 4)]
    assert [(each["name"], each["layer"], each["step"]) for each in report["files"]] \
        == [("a", 3, "RUN step 3"), ("again", 5, "RUN step 5")]


def test_steps_read_as_in_the_dockerfile():
    steps = {"/bin/sh -c #(nop) ADD file:1f in / ": "ADD file:1f in /",
             "/bin/sh -c apt-get update": "RUN apt-get update",
             "RUN |2 A=1 B=2 /bin/sh -c pip install torch # buildkit": "RUN pip install torch",
             "COPY . /app # buildkit": "COPY . /app", "": None}
    history = [{"created_by": each} for each in steps]
    store = Store()
    for entries, expected in (([{"created_by": "ENV A=1", "empty_layer": True}] + history, list(steps.values())),
                              (history[1:], [None] * len(steps))):
        path = write("i.tar", tar(store.files(store.image([{}] * len(steps), history=entries))))
        assert [each["step"] for each in image_volume(scan(path))["image"]["layers"]] == expected


def test_the_config_is_kept():
    store = Store()
    config = {"Env": ["LD_LIBRARY_PATH=/a"], "Entrypoint": ["python3"], "Cmd": ["app.py"], "WorkingDir": "/srv"}
    found = image_volume(scan(tree("oci", store.files(store.image([{}], "linux/arm64/v8", config=config)))))["image"]
    assert [found[key] for key in ("platform", "machine", "env", "entrypoint", "command", "working_directory")] \
        == ["linux/arm64/v8", "aarch64", ["LD_LIBRARY_PATH=/a"], ["python3"], ["app.py"], "/srv"]


def system_of(files):
    return image_volume(scan(image([files])))["system"]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("form", ["old", "new", "compat"])
@pytest.mark.parametrize("count", [2, 3])
def test_the_loaders_cache_is_read_in_every_form(form, order, count):
    libraries = [(f"lib{each}.so.1", f"/usr/lib/lib{each}.so.1") for each in "cba"[:count]]
    found = system_of({"etc/ld.so.cache": ld_cache(libraries, form, order)})["ld_cache"]
    assert [(each["soname"], each["path"]) for each in found] == libraries


def test_a_cut_cache_is_reported_and_an_empty_one_is_none():
    cache = ld_cache([("liba.so.1", "/usr/lib/liba.so.1")])
    for size in (5, 30, 60, len(cache) - 1):
        assert "image.tar!/etc/ld.so.cache: " in cuvet("scan", image([{"etc/ld.so.cache": cache[:size]}]), code=3).err
    assert not system_of({"etc/ld.so.cache": b""}).get("has_ld_cache")


def test_os_release_and_the_loaders_settings_are_read_through_links():
    system = system_of({
        "etc/os-release": Symlink("../usr/lib/os-release"),
        "usr/lib/os-release": "\ufeffID=ubuntu\r\nID_LIKE=debian\r\nVERSION_ID='22.04'\r\n"
                              "PRETTY_NAME=\"A \\\"B\\\"\"\r\n",
        "etc/ld.so.conf": "/first/ # note\ninclude ld.so.conf.d/*.conf /etc/ld.so.conf\n/last\n",
        "etc/ld.so.conf.d/b.conf": Symlink("/usr/lib/tegra/ld.so.conf"), "usr/lib/tegra/ld.so.conf": "/b\n/first\n",
        "etc/ld.so.conf.d/a.conf": "# /no\n/a\n", "etc/ld.so.conf.d/c.txt": "/no\n",
        "etc/ld-musl-x86_64.path": "/m:/n\n"})
    assert (system["os_id"], system["os_version"], system["os_name"]) == ("ubuntu", "22.04", 'A "B"')
    assert system["ld_conf"] == ["/first", "/a", "/b", "/last", "/m", "/n"]


def test_a_root_file_system_and_a_single_layer_are_recognised():
    root = {"etc/os-release": "ID=debian\n", "usr/lib/a.so": A}
    for path, kind in ((tree("root", root), "rootfs"), (write("root.tar", tar(root)), "rootfs"),
                       (write("layer.tar", tar({**root, "usr/.wh.b": b""})), "layer")):
        [volume] = scan(path)["volumes"]
        assert (volume["kind"], bool(volume.get("system"))) == (kind, kind == "rootfs")


def test_exclude_takes_paths_of_the_merged_file_system():
    path = image([{"opt/real": DIRECTORY, "link": Symlink("opt/real"), "b": B}, {"link/a": A}])
    for glob in ("/opt/real", "image.tar!/opt"):
        report = scan(path, "--exclude", glob)
        assert marks(report) == {"image.tar!/b": "b"}
        unread = {each["name"] for each in image_volume(report)["nodes"] if each.get("unread")}
        assert unread >= {"opt/real", "opt/real/a"}


def test_an_archive_in_an_image_lies_unopened_in_its_layer():
    report = scan(image([{}, {"srv/a.tar": tar({"a.so": A})}]))
    file = file_named(report, "image.tar!/srv/a.tar!/a.so")
    assert file["layer"] == 2
    assert report["volumes"][report["volumes"][file["volume"]]["parent"]]["kind"] == "image"


def test_layers_that_multiply_end_at_a_limit():
    store = Store()
    layer = tar({f"d/{number}": b"" for number in range(1000)})
    manifest = store.read(store.image([layer]))
    top = store.blob("application/vnd.oci.image.manifest.v1+json", {**manifest, "layers": manifest["layers"] * 50000})
    report = scan(write("i.tar", tar(store.files(top))), "--max-members", "5000", code=3)
    assert any("--max-members" in each["reason"] for each in report["unread"])
