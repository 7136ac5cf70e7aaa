      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        id: install
        run: |
          @INSTALL@
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
