"""Failures that the manifest declares."""

from typing import Literal

Code = Literal["INVALID_INPUT", "FORBIDDEN", "UNAVAILABLE", "OUTCOME_UNKNOWN"]


class Problem(Exception):
    def __init__(self, code: Code, message: str, handoff: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.code, self.handoff = f"BROWSE_{code}", handoff
