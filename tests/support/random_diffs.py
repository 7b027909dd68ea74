"""Random pairs of builds, on which diff must agree with what check says of each side."""
import random

from tests.support.build import fatbin, write
from tests.support.gate import changes, diff
from tests.support.run import check

CODE = ["70", "75", "80", "86", "89", "90", "90a", "100", "120", "p70", "p80", "p90", "p90a", "p120"]
TARGETS = ["v100:535", "t4:550", "a100:535", "rtx-4090:570", "h100:535", "h100:580", "b200:570", "rtx-5090:580"]


def random_unit(rng):
    return " ".join(sorted(rng.sample(CODE, rng.randint(1, 5)), key=CODE.index))


def works(path, target):
    """Whether check finds nothing against any kernel; a missing specialisation counts too."""
    return all(each["rule"] == "jit-required" for each in check(path, "--target", target, code=None)["findings"])


def hold_diff_to_check(seed):
    """Each kernel is also written to a file of its own, where check judges it alone."""
    rng = random.Random(seed)
    kernels = [f"kernel_{letter}" for letter in "abc"[:rng.randint(1, 3)]]
    old = {kernel: random_unit(rng) for kernel in kernels}
    new = {kernel: rng.choice([old[kernel], random_unit(rng)]) for kernel in rng.sample(kernels, len(kernels))}
    target, working = rng.choice(TARGETS), []
    for side, build in (("old", old), ("new", new)):
        units = {kernel: fatbin(targets, kernel=kernel) for kernel, targets in build.items()}
        write(f"{side}.fatbin", b"".join(units.values()))
        working.append({kernel for kernel, unit in units.items() if works(write("alone.fatbin", unit), target)})
    report = diff("old.fatbin", "new.fatbin", "--target", target, code=None)
    lost = changes(report, "gpu-lost", True)
    context = (seed, old, new, target, report["changes"])
    verdicts = [check(f"{side}.fatbin", "--target", target, code=None)["verdict"] for side in ("old", "new")]
    assert bool(lost) == (bool(working[0] - working[1]) or verdicts == ["pass", "fail"]), context
    if lost and all(each["kernels"] for each in lost):
        assert {kernel for each in lost for kernel in each["kernels"]} == working[0] - working[1], context
    assert diff("new.fatbin", "new.fatbin")["changes"] == []
    return bool(lost)
