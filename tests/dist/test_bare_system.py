"""Each of the README's two commands succeeds on its own, on a minimal Debian that has only make and git."""
import shlex
import subprocess

import pytest

from tests.support.run import ROOT


@pytest.mark.parametrize("target, shown", [("demo", "no-kernel-image"), ("test", " passed")])
def test_on_a_fresh_root(target, shown):
    subprocess.run(["git", "clone", "-q", ROOT, "cuvet"], check=True)
    inside = f"env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin make -C /cuvet {target}"
    result = subprocess.run(["mmdebstrap", "--variant=apt", "--include=make,git", "--customize-hook=copy-in cuvet /",
                             f'--customize-hook=chroot "$1" sh -c {shlex.quote(inside)}', "bookworm", "/dev/null"],
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, result.stdout[-6000:]
    assert "Installing with apt: gcc" in result.stdout and shown in result.stdout
