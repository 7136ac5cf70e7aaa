      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "@PYTHON@"
      - name: Keep the sentence encoder between runs
        uses: actions/cache@v5
        with:
          path: ~/.cache/huggingface/hub
          key: encoder-${{ hashFiles(format('{0}/*.py', env.PROJECT), format('{0}/requirements*.txt', env.PROJECT)) }}
          restore-keys: encoder-
      - name: Install
        id: install
        run: |
          @INSTALL@
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
