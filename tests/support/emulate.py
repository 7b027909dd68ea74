"""
python3 emulate.py COMMAND...: runs it where aarch64 programs start under qemu, and can start others.

The kernel's table of emulators belongs to a user namespace since Linux 6.7, so the machine's own is left alone. Giving
that namespace all user ids takes root.
"""
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
AARCH64 = r"\x7fELF\x02\x01\x01" + r"\x00" * 9 + r"\x02\x00\xb7\x00"
MASK = r"\xff" * 7 + r"\x00" + r"\xff" * 8 + r"\xfe\xff\xff\xff"


def enter_namespaces():
    """Only a process outside the new namespace may map more ids than its own."""
    wait, go = os.pipe()
    if not os.fork():
        os.read(wait, 1)
        for name in "uid_map", "gid_map":
            Path(f"/proc/{os.getppid()}/{name}").write_text("0 0 65536")
        os._exit(0)
    failed = ctypes.CDLL(None).unshare(CLONE_NEWUSER | CLONE_NEWNS)
    os.write(go, b".")
    if os.wait()[1] or failed:
        sys.exit("emulate.py: cannot make a user namespace; it needs root")


if __name__ == "__main__":
    enter_namespaces()
    table = tempfile.mkdtemp()
    subprocess.run(["mount", "-t", "binfmt_misc", "none", table], check=True)
    Path(table, "register").write_text(f":aarch64:M::{AARCH64}:{MASK}:{shutil.which('qemu-aarch64-static')}:FP")
    code = subprocess.run(sys.argv[1:]).returncode
    subprocess.run(["umount", table], check=True)
    os.rmdir(table)
    sys.exit(code)
