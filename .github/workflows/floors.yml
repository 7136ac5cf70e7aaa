# Floors, and replays of the committed replies. It has no secret, so it can buy nothing.
name: floors

on:
  pull_request:
  push:
    branches: [main, master]

permissions:
  contents: read

env:
  PROJECT: "."

jobs:
  offline:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
        working-directory: ${{ env.PROJECT }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Keep the sentence encoder between runs
        uses: actions/cache@v5
        with:
          path: ~/.cache/huggingface/hub
          key: encoder-${{ hashFiles(format('{0}/*.py', env.PROJECT), format('{0}/requirements*.txt', env.PROJECT)) }}
          restore-keys: encoder-
      - name: Install
        id: install
        run: |
          make .venv
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Run the kits
        run: pytest tests/evals --junitxml="$RUNNER_TEMP/junit.xml"
      - name: Write the diff against the base to the summary
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
        # The tests are the gate. A loss that was accepted on purpose is for the reviewer to judge.
        run: |
          if ! git cat-file -e "$BASE^{commit}" 2> /dev/null; then
            echo "There is no base commit to compare with." >> "$GITHUB_STEP_SUMMARY"
          elif ! harness diff "$BASE" reports/latest --format markdown >> "$GITHUB_STEP_SUMMARY" 2>&1; then
            echo "::warning::harness diff found a loss, a new guardrail hit or nothing to compare. See the summary."
          fi
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: junit
          path: ${{ runner.temp }}/junit.xml
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: ${{ env.PROJECT }}/reports/latest
      - name: Check that the committed pins, baseline and reports are current
        run: |
          pytest tests/evals -q -m pins
          pytest tests/evals -q -m "floors or paid or probes or pins" --snapshot-update
          changed=$(git status --porcelain -- snapshots reports ':!reports/latest')
          if [ -n "$changed" ]; then
            echo "$changed"
            echo "::error::Out of date. Run harness accept, and commit what it writes."
            exit 1
          fi
      - name: Run every offline check
        run: make test && .ci/installs
