"""McNemar's two-sided test, in whole numbers so that a p is the same on every machine."""


def _lower_tail(a_only: int, b_only: int) -> tuple[int, int]:
    """Ways for a fair coin to give the smaller count or less, and ways to give just that count."""
    if a_only < 0 or b_only < 0:
        raise ValueError("a count cannot be negative")
    n = a_only + b_only
    ways = tail = 1
    for k in range(min(a_only, b_only)):
        ways = ways * (n - k) // (k + 1)
        tail += ways
    return tail, ways


def mcnemar_exact(a_only: int, b_only: int) -> float:
    tail, _ = _lower_tail(a_only, b_only)
    return min(1.0, 2 * tail / (1 << (a_only + b_only)))


def mcnemar_mid_p(a_only: int, b_only: int) -> float:
    """The exact test with the observed split at half weight."""
    tail, ways = _lower_tail(a_only, b_only)
    splits = 1 << (a_only + b_only)
    return 1 - ways / (2 * splits) if a_only == b_only else (2 * tail - ways) / splits
