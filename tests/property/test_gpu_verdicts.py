"""Over random packages, what scan says of each GPU is what check finds, also from a saved report."""
import random

import pytest

from tests.support.build import fatbin, library, wheel
from tests.support.run import check, cuvet, scan

CODE = "61 70 75 80 86 87 90 90a 100 100a 100f 120 120f p70 p80 p90 p90a p120".split()
NAMES = ["a.so", "b.so", "k_sm80.so", "k_sm90.so", "libcublas.so.12", "data/x.fatbin", "data/y.fatbin"]


def random_package(generator):
    def unit():
        return " ".join(generator.sample(CODE, generator.choice([1, 2, 4, 8])))

    return wheel({name: fatbin(unit()) if name.endswith("fatbin")
                  else library(units=[unit() for _ in range(generator.randint(1, 3))], flags=["-nostdlib"])
                  for name in generator.sample(NAMES, generator.randint(1, 3))})


@pytest.mark.parametrize("seed", range(30))
def test_the_coverage_map_is_the_verdict_for_each_generation(seed):
    path = random_package(random.Random(seed))
    covers = {row["arch"]: row["cover"] for row in scan(path)["summary"]["coverage"]}
    found = check(path, "--sm", ",".join(covers), code=None)["findings"]
    for arch, cover in covers.items():
        severities = {each["severity"] for each in found if each["target"] == arch}
        expected = {"none"} if "error" in severities else {"partial"} if "warning" in severities else {"jit", "native"}
        assert cover in expected, arch
    cuvet("scan", path, "--format", "json", "-o", "saved.json")
    assert check("saved.json", "--sm", ",".join(covers), code=None)["findings"] == found
