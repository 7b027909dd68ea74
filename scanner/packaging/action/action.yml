name: cuvet
description: Check, without a GPU, that CUDA wheels, images or NIFs will load and launch on the machines you support.

inputs:
  paths:
    description: The artifacts to check, one path or glob on each line.
    required: true
  targets:
    description: The machines to check against, one on each line, such as jetson-orin-nano:6.2.
    default: ""
  policy:
    description: A policy file.
    default: ""
  arguments:
    description: Further arguments of cuvet check, one on each line.
    default: ""
  sarif:
    description: Where to write the findings as SARIF.
    default: cuvet.sarif

outputs:
  exit-code:
    description: 0 for a pass, 1 for a failure, 2 for wrong usage, and 3 when something could not be read or decided.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Build cuvet, unless it is installed
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh"
    - name: Check
      id: check
      shell: bash
      # Inputs reach the script through its environment, so that no input can become shell code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF: ${{ inputs.sarif }}
      run: bash "$GITHUB_ACTION_PATH/check.sh"
