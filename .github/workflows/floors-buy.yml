# Buys replies under a cap, and commits nothing. Unpack the new-replies artifact into
# snapshots/replies, run pytest to see what moved, and accept it with --snapshot-update.
name: floors-buy

on:
  workflow_dispatch:
    inputs:
      model:
        description: The model's name, as for --model
        required: true
      kit:
        description: Kits, with commas between them. Empty for all.
      arm:
        description: Arms, with commas between them. Empty for all.
      max_usd:
        description: Spend no more dollars than this
        required: true
        default: "1.00"
      max_calls:
        description: Make no more calls than this
        required: true
        default: "500"
      probes:
        description: Buy the probes' replies too
        type: boolean

permissions:
  contents: read

# A runner starts with an empty ledger, so daily caps do not reach across runs. These caps do hold.
concurrency: floors-buy

env:
  PROJECT: "."

jobs:
  buy:
    runs-on: ubuntu-latest
    timeout-minutes: 150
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
      - name: Buy
        # Shorter than the job's, so that what was bought is still uploaded.
        timeout-minutes: 120
        env:
          MODEL: ${{ inputs.model }}
          KIT: ${{ inputs.kit }}
          ARM: ${{ inputs.arm }}
          MAX_USD: ${{ inputs.max_usd }}
          MAX_CALLS: ${{ inputs.max_calls }}
          MARKERS: ${{ inputs.probes && 'paid or probes' || 'paid' }}
          # Add the key_variable of any model of your own.
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          AZURE_OPENAI_API_KEY: ${{ secrets.AZURE_OPENAI_API_KEY }}
        run: >-
          pytest tests/evals -m "$MARKERS" --run-paid --model="$MODEL"
          --max-usd="$MAX_USD" --max-calls="$MAX_CALLS" ${KIT:+"--kit=$KIT"} ${ARM:+"--arm=$ARM"}
      - name: Gather the new replies
        if: always()
        run: |
          mkdir -p snapshots/replies "$RUNNER_TEMP/new-replies"
          cd snapshots/replies
          git ls-files -z --others --modified |
            tar --null --ignore-failed-read -cf - -T - | tar -xf - -C "$RUNNER_TEMP/new-replies"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: new-replies
          path: ${{ runner.temp }}/new-replies
      - name: Write the report to the summary
        if: always()
        run: |
          if [ -f reports/latest/summary.md ]; then
            cat reports/latest/summary.md >> "$GITHUB_STEP_SUMMARY"
          fi
