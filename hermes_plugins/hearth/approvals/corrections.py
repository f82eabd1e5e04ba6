"""Withdrawing a waiting card that its person has corrected or dropped, in a plain message."""

from typing import Any

from pydantic import Field

from ..gate.outside import spaced, words
from ..identity.own_tools import OwnTool, ToolArguments
from ..identity.run import Run
from ..wire import corrections as wire
from ..wire.languages import language_data, shipped
from ..wire.people import Language

_MAX_CORRECTION_CHARACTERS = 500


class _Withdraw(ToolArguments):
    request: str = Field(default="", max_length=64, description="Leave out for the latest card")


def is_correction(typed: str, language: Language) -> bool:
    """Whether a message sounds like a correction, in the person's language."""
    cues, said = language_data(shipped(language), "corrections"), typed[:_MAX_CORRECTION_CHARACTERS]
    plain = spaced(words(said))
    opens = any(plain.startswith(spaced(words(cue))) for cue in cues.get("first_words", ()))
    return opens or any(
        spaced(words(cue)) in plain or (not cue.isascii() and cue in said)
        for cue in cues.get("anywhere", ())
    )


def withdraw_corrected(run: Run) -> None:
    """After a turn has asked for something, withdraw the earlier call that this replaces."""
    is_waiting = any(outcome.state == "PENDING" for outcome in run.outcomes)
    if is_waiting and is_correction(run.reading.typed, run.snapshot.person.language):
        run.sidecar.call(wire.WITHDRAW_REPLACED, run.ref)


def _withdraw(run: Run, given: _Withdraw) -> dict[str, Any]:
    typed = run.reading.typed
    if not typed or (run.snapshot.mark and not is_correction(typed, run.snapshot.person.language)):
        return {"error": "Their own words did not ask for this. Tell them to tap Reject."}
    request = wire.WithdrawRequest(run_id=run.snapshot.run_id, approval_id=given.request)
    if not run.sidecar.call(wire.WITHDRAW_REQUEST, request).ok:
        return {"status": "not_waiting", "note": "It is settled or withdrawn already. Go on."}
    return {
        "status": "withdrawn",
        "note": "It waits no longer, whatever an earlier note says.",
        "next": "Make the corrected call, or say that it is dropped.",
    }


TOOL = OwnTool(
    "card_withdraw", "Withdraw a waiting card that they correct or drop.", _Withdraw, _withdraw
)
