def seeds():
    return ["\n".join(line.split()).encode() for line in [
        "a.whl --target h100:580 --sm=8.0 --format json -o out -j2 --exclude tests/* -- --b",
        "- --max-window 64MiB --max-members=1000 --report sarif=a.sarif --with b -v",
        "--capture --sysroot / --help"]]
