"""The trivial job itself, which every harness in the benchmark runs."""

FIELDS = ("a", "b", "total", "gap", "even", "sign")


def text(number: int) -> str:
    return f"{number} {number * 7 % 1000}"


def solve(text: str) -> dict[str, object]:
    a, b = map(int, text.split())
    sign = "up" if a < b else "down"
    return dict(zip(FIELDS, (a, b, a + b, a - b, (a + b) % 2 == 0, sign), strict=True))
