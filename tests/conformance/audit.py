"""Prints as JSON what auditwheel and abi3audit find in the wheel that is named. Runs in an environment with both."""
import json
import sys
from pathlib import Path

from abi3audit._audit import audit
from abi3audit._extract import WheelExtractor, WheelSpec
from auditwheel.libc import Libc
from auditwheel.wheel_abi import analyze_wheel_abi


def platforms(wheel):
    """For each tag, auditwheel's reasons against it. It looks for no library on this machine."""
    info = analyze_wheel_abi(Libc.MUSL if "musllinux" in wheel.name else Libc.GLIBC, None, wheel, frozenset(),
                             disable_isa_ext_check=False, allow_graft=False, args_ldpaths="")
    return {policy.name: {
        "nodes": policy.priority > info.sym_policy.priority,
        "libraries": sorted(info.external_refs[policy.name].libs),
        "symbols": sorted({each for names in info.external_refs[policy.name].blacklist.values() for each in names}),
        "other": policy.priority > min(info.ucs_policy, info.pyfpe_policy, info.machine_policy).priority,
    } for policy in info.policies if policy != info.policies.linux}


def stable_abi(wheel):
    """The symbols that break the abi3 tag, for each file that has any."""
    results = {each.path.name: audit(each) for each in WheelExtractor(WheelSpec(str(wheel)))}
    return {name: sorted([each.name for each in result.non_abi3_symbols]
                         + [each.symbol.name for each in result.future_abi3_objects])
            for name, result in results.items() if not result}


if __name__ == "__main__":
    path = Path(sys.argv[1])
    json.dump({"platforms": platforms(path), "abi3": stable_abi(path) if "-abi3-" in path.name else {}}, sys.stdout)
