"""Whether a model call may spend."""

from collections.abc import Sequence

from ..wire.ledger import Limit

TURNS_AT_ONCE = 4  # of one person, out of Hermes's ten threads
DELEGATED_AT_ONCE = TURNS_AT_ONCE - 1  # one is kept for talking


def spent_limit(limits: Sequence[Limit], now: float) -> Limit | None:
    """Of the limits that are reached, the one that holds longest."""
    reached = [limit for limit in limits if limit.is_spent and now < limit.resets_at]
    return max(reached, key=lambda limit: limit.resets_at, default=None)
