#!/bin/sh
# run.sh BUILD SECONDS NAME [FLAG...]: runs one fuzzer for SECONDS of CPU time, however busy the machine is. An input
# that shows a fault lands in tests/fuzz/corpus/NAME.
set -eu
build=$1
seconds=$2
name=$3
shift 3
log=$build/$name.log

"${PYTHON:-python3}" -m tests.fuzz.corpus "$name" "$build/corpus/$name"
mkdir -p "tests/fuzz/corpus/$name"
status=0
{ TMPDIR=$build prlimit --core=0 --cpu="$seconds:" "$build/fuzzers/${name}_fuzzer" -timeout=20 -max_len=65536 \
	-close_fd_mask=2 -artifact_prefix="tests/fuzz/corpus/$name/" "$@" "$build/corpus/$name" || status=$?; } >"$log" 2>&1

# A fuzzer that finds nothing ends by the signal for used-up CPU time.
if [ "$status" -le 128 ] || [ "$(kill -l "$status")" != XCPU ] || grep -q '^==.*ERROR' "$log"; then
	tail -n 60 "$log" >&2
	echo "$name: exit $status; see $log" >&2
	exit 1
fi
echo "$name: no finding in $seconds s; last progress: $(grep '^#[0-9]' "$log" | tail -n 1 | cut -d' ' -f1-12)"
