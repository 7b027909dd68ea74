#!/usr/bin/env bash
# Runs cuvet check with the action's inputs, and adds its report to the job summary.
set -euo pipefail

lines() {
	sed 's/^[[:space:]]*//; s/[[:space:]]*$//; /^$/d' <<<"$1"
}

summary=$RUNNER_TEMP/cuvet-summary.md
rm -f "$summary"
layers=$RUNNER_TEMP/cuvet-layers
[ -z "$INPUT_CACHE" ] || export CUVET_CACHE=$layers
mapfile -t arguments < <(lines "$INPUT_ARGUMENTS")
arguments+=("--report=markdown=$summary")
[ -z "$INPUT_SARIF" ] || arguments+=("--report=sarif=$INPUT_SARIF")
[ -z "$INPUT_POLICY" ] || arguments+=("--policy=$INPUT_POLICY")
while read -r target; do
	arguments+=("--target=$target")
done < <(lines "$INPUT_TARGETS")

# A glob that matches nothing is passed on as it is, so that cuvet refuses it instead of passing nothing.
arguments+=(--)
shopt -s globstar
while read -r glob; do
	mapfile -t -O "${#arguments[@]}" arguments < <(compgen -G "$glob" | sort | grep . || echo "$glob")
done < <(lines "$INPUT_PATHS")

status=0
cuvet check "${arguments[@]}" || status=$?
[ ! -f "$summary" ] || cat "$summary" >>"$GITHUB_STEP_SUMMARY"
echo "exit-code=$status" >>"$GITHUB_OUTPUT"
# The names of the entries stand for their content.
[ -z "$INPUT_CACHE" ] || [ ! -d "$layers" ] ||
	echo "layers=$(printf '%s\n' "$layers"/* | sha256sum | cut -c-32)" >>"$GITHUB_OUTPUT"
exit "$status"
