"""Runs beside a plain one: with the cache of layers, against this machine, and with options that read more."""
import hashlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.bench import measure
from tests.support import cache
from tests.support.build import extension, image_files, tree
from tests.support.real_image import SITE_PACKAGES, real_image
from tests.support.run import PROGRAM


def _add_top_layer(layout):
    def blob(descriptor):
        return layout / "blobs" / descriptor["digest"].replace(":", "/")

    def read_image():
        index = json.loads((layout / "index.json").read_text())
        manifest = json.loads(blob(index["manifests"][0]).read_text())
        return index, manifest, json.loads(blob(manifest["config"]).read_text())

    def store(descriptor, value):
        data = json.dumps(value).encode()
        descriptor.update(digest=f"sha256:{hashlib.sha256(data).hexdigest()}", size=len(data))
        blob(descriptor).write_bytes(data)

    index, manifest, config = read_image()
    tree(layout, image_files([{f"{SITE_PACKAGES}/app/_C.so": extension(units=["90"])}]))
    _, top_manifest, top_config = read_image()
    manifest["layers"] += top_manifest["layers"]
    config["rootfs"]["diff_ids"] += top_config["rootfs"]["diff_ids"]
    config["history"] += top_config["history"]
    store(manifest["config"], config)
    store(index["manifests"][0], manifest)
    (layout / "index.json").write_text(json.dumps(index))


def bench_cache():
    with tempfile.TemporaryDirectory(dir=real_image().parent) as top:
        layout, cold, warm = Path(top, "layout"), Path(top, "cold"), Path(top, "warm")
        layout.mkdir()
        subprocess.run(["tar", "-xf", real_image(), "-C", layout], check=True)
        _add_top_layer(layout)
        measure.check(real_image(), "--cache", warm)()
        lower = set(warm.iterdir())

        def with_cold_cache():
            shutil.rmtree(cold, ignore_errors=True)
            return measure.check(layout, "--cache", cold)()

        def with_warm_cache():
            for entry in set(warm.iterdir()) - lower:
                entry.unlink()
            return measure.check(layout, "--cache", warm)()

        runs = measure.best(measure.check(layout), with_cold_cache, with_warm_cache)
        size = sum(entry.stat().st_size for entry in lower)
    measure.print_table(["The image with a new top layer", "check", "Speed", "In CPU time"],
                        [[title, measure.time_and_memory(run), f"{runs[0].seconds / run.seconds:.2f}x",
                          f"{runs[0].cpu_seconds / run.cpu_seconds:.2f}x"] for title, run in
                         zip(["No cache", "A cold cache", f"A warm cache of {size / 1e6:.0f} MB"], runs)])


def bench_here():
    wheel = cache.real_wheel(cache.NVIDIA_CU12[3])
    ways = [["--target", "h100:580"], ["--sysroot", "/"], ["--target", "here"]]
    runs = measure.best(*(measure.command(*PROGRAM, "check", wheel, *words, codes=(0, 1)) for words in ways))
    measure.print_table([f"{wheel.name.split('-')[0]} with", "check", "CPU time"],
                        [[f"`{' '.join(words)}`", measure.time_and_memory(run), f"{run.cpu_seconds:.3f} s"]
                         for words, run in zip(ways, runs)])


def bench_extras():
    """What costs more than a plain scan, beside one; and a check against a saved report in place of torch."""
    torch, image = cache.real_wheel(cache.TORCH), real_image()
    with tempfile.TemporaryDirectory() as top:
        saved = Path(top, "torch.json")
        subprocess.run([*PROGRAM, "scan", torch, "--exports", "--format", "json", "-o", saved], check=True)
        ways = {"`scan --deep` of torch": (measure.scan(torch), measure.command(*PROGRAM, "scan", torch, "--deep")),
                "`check` of torchvision `--with` a saved torch": (
                    measure.scan(torch), measure.check(cache.real_wheel("torchvision==0.23.0"), "--with", saved))}
        runs = {title: measure.best(*commands, most_seconds=10) for title, commands in ways.items()}
    sboms = {f"The image as `{form}`": measure.command(*PROGRAM, "scan", image, "--format", form)
             for form in ["spdx", "spdx3", "cyclonedx"]}
    plain, *written = measure.best(measure.scan(image), *sboms.values())
    runs.update({title: (plain, run) for title, run in zip(sboms, written)})
    measure.print_table(["Run", "Takes", "Times a plain scan"],
                        [[title, measure.time_and_memory(run), f"{run.seconds / plain.seconds:.2f}"]
                         for title, (plain, run) in runs.items()])
