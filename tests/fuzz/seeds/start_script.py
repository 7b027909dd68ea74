from tests.support.run import ROOT


def seeds():
    return [
        b'#!/bin/sh\nset -e\n. /setup.sh\nexec "$@"\n\0export LD_LIBRARY_PATH="/${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"',
        b'#!/bin/bash\nd=$(cd "`dirname "${BASH_SOURCE[0]}"`" && pwd -P)\ndeclare -a p=( "$d"/*@(.txt|.sh) )\n'
        b'for f in "${p[@]}"; do case $f in *entry*) ;; *.sh|x) source "$f" a;; esac; done\n'
        b'if [[ $# -eq 0 || -z ${X%%/*} ]]; then exec bash; elif ! env A=1 python /; then exit 1; fi\0f() { local a; }',
        b'#!/usr/bin/env -S bash -e\nwhile read -r x; do y+=$((1+2)); break; done <<E >/f\nx\nE\n'
        b'until mkdir /{a,b} | cat; do shift; done &\neval "tini -- gosu u:1 $1" 2>&1 || return\0u:x:7:7::/h:/bin/sh\n',
        b"#!/bin/bash\n" + (ROOT / "rules/data/stand_ins.sh").read_bytes() + b"program env env A=1 /app/node\n",
    ]
