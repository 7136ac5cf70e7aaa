from harness.calls.buying import Buyer


def buy(requests, cache, limits, **options):
    """A run of one round, with one cache."""
    with Buyer([cache], limits, **options) as buyer:
        return buyer.buy(requests)
