"""Random stacks of layers over a few names, merged by cuvet and by umoci."""
import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

from tests.support.build import DIRECTORY, Hardlink, Symlink, image_files, tree
from tests.support.layouts import image_volume, mark_in, marked
from tests.support.run import scan

# What umoci says of a stack that no tool would write: a parent that is a file, a loop, a hard link to nothing.
REFUSALS = re.compile("not a directory|too many levels|no such file|operation not permitted|file exists")


def _path(rng):
    return "/".join(rng.choices("abc", k=rng.choice((1, 2, 2, 3, 3))))


def _link_target(rng):
    return rng.choice(("", "", "/", "../", "../../../", "./")) + _path(rng) + rng.choice(("",) * 6 + ("/", "/.."))


def _forget(files, path):
    files -= {each for each in files if f"{each}/".startswith(f"{path}/")}


def _random_layer(rng, files, next_mark):
    """The set of files is a rough guess at what exists, which keeps most stacks such that umoci accepts them."""
    members = []
    for _ in range(rng.randint(1, 9)):
        path, kind = _path(rng), rng.choices(("file", "directory", "symlink", "hardlink", "whiteout", "opaque"),
                                             (8, 2, 3, 2, 3, 1))[0]
        directory, name = os.path.split(path)
        for parent in map(str, reversed(Path(path).parents[:-1])):
            if parent in files or rng.random() < 0.3:
                members.append((parent, DIRECTORY))
                files.discard(parent)
        _forget(files, directory if kind == "opaque" else path)
        if kind == "hardlink" and files:
            members.append((path, Hardlink(rng.choice(sorted(files)))))
        elif kind in ("file", "hardlink"):
            members.append((rng.choice(("", "./", "/")) + path, marked(next(next_mark))))
        elif kind in ("whiteout", "opaque"):
            members.append((os.path.join(directory, ".wh..wh..opq" if kind == "opaque" else f".wh.{name}"), b""))
        else:
            members.append((path, DIRECTORY if kind == "directory" else Symlink(_link_target(rng))))
        if kind in ("file", "hardlink"):
            files.add(path)
    return members


def random_stack(seed):
    rng, files, next_mark = random.Random(seed), set(), iter(range(10 ** 6))
    layers = [_random_layer(rng, files, next_mark) for _ in range(rng.randint(1, 6))]
    return layers + [rng.choice(layers)] * (rng.random() < 0.2)


def _view_of_umoci(layout, top):
    """Each file's mark and each link's text; None when umoci refuses the image."""
    run = subprocess.run(["umoci", "unpack", *(["--rootless"] if os.getuid() else []), "--image", f"{layout}:demo",
                          top], capture_output=True, text=True)
    if run.returncode:
        assert REFUSALS.search(run.stderr), run.stderr
        return None
    view, root = {}, top / "rootfs"
    for directory, directories, files in os.walk(root):
        for path in (Path(directory, each) for each in directories + files):
            if path.is_symlink():
                view[str(path.relative_to(root))] = f"-> {os.readlink(path)}"
            elif path.is_file():
                view[str(path.relative_to(root))] = mark_in(path.read_bytes())
    return view


def _view_of_cuvet(report):
    return {node["name"]: f"-> {node['link']}" if "link" in node else
            mark_in(report["files"][node["file"]]["units"][0]["kernels"][0].encode())
            for node in image_volume(report)["nodes"] if "link" in node or "file" in node}


def compare_with_umoci(seeds):
    """Asserts that both give the same files and links, and returns how many stacks umoci accepted."""
    compared = 0
    for seed in seeds:
        with tempfile.TemporaryDirectory(dir=".") as name:
            layout = tree(Path(name, "oci"), image_files(random_stack(seed), reference="demo"))
            expected = _view_of_umoci(layout, Path(name, "bundle"))
            report = scan(layout, code=None if expected is None else 0)
        if expected is not None:
            assert _view_of_cuvet(report) == expected, f"seed {seed}"
            compared += 1
    return compared
