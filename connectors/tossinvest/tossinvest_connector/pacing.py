"""Keeping under Toss's rate limits, which count each group of endpoints by the second."""

import asyncio
import time

import httpx2

# ORDER_INFO allows 6, but only 3 in the ten minutes after the Korean market opens.
_PER_SECOND = {
    "AUTH": 5, "ACCOUNT": 1, "ASSET": 5, "STOCK": 5, "MARKET_DATA": 15,
    "ORDER_HISTORY": 5, "ORDER_INFO": 3, "ORDER": 10,
}  # fmt: skip
_MAX_PAUSE_SECONDS = 5


class Pacer:
    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}

    async def turn(self, group: str) -> None:
        now = time.monotonic()
        start = max(now, self._free_at.get(group, now))
        self._free_at[group] = start + 1 / _PER_SECOND[group]
        await asyncio.sleep(start - now)

    def heed(self, group: str, response: httpx2.Response) -> bool:
        """Note a 429, and say whether its pause is short enough to sit out."""
        if response.status_code != 429:
            return False
        asked = response.headers.get("Retry-After", "")
        seconds = int(asked) if asked.isdecimal() else 1
        resume_at = time.monotonic() + min(seconds, _MAX_PAUSE_SECONDS)
        self._free_at[group] = max(self._free_at[group], resume_at)
        return seconds <= _MAX_PAUSE_SECONDS
