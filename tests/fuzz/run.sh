#!/bin/sh
# run.sh BUILD SECONDS [NAME...]: runs each fuzzer. An input that shows a fault lands in tests/fuzz/corpus/NAME.
set -eu
build=$1
seconds=$2
shift 2
# shellcheck disable=SC2046 # the names are words
[ $# -gt 0 ] || set -- $(basename -s _fuzzer.c tests/fuzz/*_fuzzer.c)
for name; do
	"${PYTHON:-python3}" -m tests.fuzz.corpus "$name" "$build/corpus/$name"
	mkdir -p "tests/fuzz/corpus/$name"
	"$build/fuzzers/${name}_fuzzer" -max_total_time="$seconds" -timeout=20 -max_len=65536 -print_final_stats=1 \
		-verbosity=0 -artifact_prefix="tests/fuzz/corpus/$name/" "$build/corpus/$name"
done
