name: wireproof
description: Run the wireproof conformance suite against an LLM gateway.

inputs:
  target:
    description: A target file, or the name of a built-in target.
    default: ""
  baseline:
    description: The file of known failures.
    default: ""
  arguments:
    description: Further arguments of `wireproof run`, quoted as in a shell. Nothing is expanded.
    default: ""
  artifact-name:
    description: The name of the uploaded report artifact.
    default: wireproof

runs:
  using: composite
  steps:
    # The job's own Python stays on PATH, since the gateway may need it.
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.15"
        update-environment: false
    - name: Install wireproof
      shell: bash
      env:
        PYTHON_PATH: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON_PATH" -m venv "$RUNNER_TEMP/wireproof-venv"
        "$RUNNER_TEMP/wireproof-venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Run wireproof
      shell: bash
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        "$RUNNER_TEMP/wireproof-venv/bin/python" -P "$GITHUB_ACTION_PATH/scripts/run_action.py"
    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v5
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ runner.temp }}/wireproof-report
        if-no-files-found: ignore
