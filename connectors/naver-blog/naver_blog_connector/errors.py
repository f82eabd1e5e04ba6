"""What can go wrong. `assistant.json` gives each code its category.

A message is always our own words: a library's may quote the page or the browser's address.
Once a card is approved, the person reads the reason for a failure as well as the model."""

from typing import Any, Literal

Code = Literal[
    "INVALID_INPUT", "PHOTO_INVALID", "DRAFT_NOT_FOUND", "DRAFT_CHANGED", "JOB_NOT_FOUND",
    "LOGIN_REQUIRED", "WRONG_BLOG", "BROWSER_UNREACHABLE", "BUSY", "EDITOR_IN_USE",
    "EDITOR_CHANGED", "UNAVAILABLE", "STILL_RUNNING", "SAVE_UNKNOWN",
]  # fmt: skip
Need = Literal["login", "captcha", "device_check"]

_TASKS: dict[Need, str] = {
    "login": "a sign-in",
    "captcha": "a captcha answered",
    "device_check": "this device confirmed",
}


class Problem(Exception):
    def __init__(self, code: Code, message: str, need: Need | None = None) -> None:
        super().__init__(message)
        self.code: Code = code
        self.need: Need | None = need

    def as_json(self) -> dict[str, Any]:
        handoff = {"handoff": {"need": self.need}} if self.need else {}
        return {"code": f"NAVER_BLOG_{self.code}", "message": str(self), **handoff}


def invalid(message: str) -> Problem:
    return Problem("INVALID_INPUT", message)


def person_needed(need: Need) -> Problem:
    card = "A card in the chat has a link to the browser's screen."
    message = f"Naver needs {_TASKS[need]}. {card} Ask again once that is done."
    return Problem("LOGIN_REQUIRED", message, need)


def editor_changed(step: str) -> Problem:
    return Problem("EDITOR_CHANGED", f"Naver's editor did not behave as expected while {step}.")


def explained(error: BaseException) -> Problem:
    if isinstance(error, Problem):
        return error
    return Problem("UNAVAILABLE", "Naver or the browser gave no usable answer.")
