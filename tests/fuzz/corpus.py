"""
The inputs of a fuzzer: what seeds() in seeds/NAME.py yields, and the files in corpus/NAME, each of which once
showed a fault. "python3 -m tests.fuzz.corpus NAME DIRECTORY" writes them out.
"""
import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAMES = sorted(path.name[:-len("_fuzzer.c")] for path in HERE.glob("*_fuzzer.c"))


def write_corpus(name, directory):
    inputs = list(importlib.import_module(f"tests.fuzz.seeds.{name}").seeds())
    inputs += [path.read_bytes() for path in sorted((HERE / "corpus" / name).glob("*"))]
    Path(directory).mkdir(parents=True, exist_ok=True)
    paths = [Path(directory, f"seed-{index}") for index in range(len(inputs))]
    for path, data in zip(paths, inputs):
        path.write_bytes(data)
    return paths


if __name__ == "__main__":
    write_corpus(*sys.argv[1:])
