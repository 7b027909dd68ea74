#!/usr/bin/env bash
# Builds the cuvet of the action's own revision and puts it on the job's PATH.
set -euo pipefail

command -v cuvet >/dev/null && exit 0
cd "$GITHUB_ACTION_PATH/../../.."
sh scanner/packaging/deps.sh install build
make -s -j"$(nproc)" install BUILD="$RUNNER_TEMP/cuvet-build" PREFIX="$RUNNER_TEMP/cuvet"
echo "$RUNNER_TEMP/cuvet/bin" >>"$GITHUB_PATH"
