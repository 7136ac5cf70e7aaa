"""The trivial job through `harness.evaluate`: `python trivial_evaluate.py COUNT-OR-FILE`."""

import sys

from trivial import solve, text
from trivial_kit import kit

import harness

data = sys.argv[1]
if data.isdigit():
    data = [{"text": given, **solve(given)} for given in map(text, range(int(data)))]
result = harness.evaluate(kit, data, arms="code", progress=False)
assert result.to_dict()["arms"][0]["score"] == 1
assert sum(check.ok for row in result.rows for check in row.checks) == 6 * len(result.rows)
