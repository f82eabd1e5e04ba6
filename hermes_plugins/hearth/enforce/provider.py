"""Sending an allowed model call: bounded in time, metered, and its failure put in our words."""

import logging
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..hermes import api_keys, api_modes, live_agent, provider_errors, usage
from ..hermes.api_modes import ModelRequest
from ..hermes.log_masking import masked_in_logs
from ..hermes.provider_errors import FailedTurns, Failure
from ..identity.roster import Roster
from ..identity.run import Run
from ..ledger import metering, own_account
from ..people.halts import HaltKeepingSidecar
from ..wire.i18n import say
from ..wire.ledger import INTERRUPTED, Meter, OtherCall, new_entry_id

log = logging.getLogger(__name__)

_RETRY_GRACE_SECONDS = 15  # after a provider error, Hermes either calls again or has given up
_STOPPED = Failure(INTERRUPTED)
_OUT_OF_TIME = Failure("no answer within the turn's time")
_STREAM_BROKE = Failure("broken stream")
_WORDS = {
    "auth": "stop.provider_account",
    "auth_permanent": "stop.provider_account",
    "billing": "stop.provider_account",
    "content_policy_blocked": "stop.provider_declined",
}


class Endpoint(NamedTuple):
    api_mode: str
    provider: str
    base_url: str


@dataclass(frozen=True)
class Attempt:
    run: Run
    request: ModelRequest
    entry_id: str
    api_key: str = field(repr=False)  # the person's own; empty for the house's
    endpoint: Endpoint
    agent: Any  # Hermes's, or None


class LeftToHermes(Exception):
    """An error that Hermes must see, to recover from it or to end an interrupted turn."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class Provider:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._failures_in_a_row: Counter[str] = Counter()  # by run
        self.failed_turns = FailedTurns()

    def goes_on(self, run: Run) -> None:
        """Hermes has come back for another model call, so it has not given up."""
        if run.is_in_chat:
            self.failed_turns.clear(run.account, run.snapshot.room.chat_id)

    def ask(self, attempt: Attempt, send: Callable[[ModelRequest], Any]) -> Any:
        """The provider's response, or the words to answer in its place."""
        run, request, agent = attempt.run, attempt.request, attempt.agent
        live_agent.forbid_inner_retries()
        streams = live_agent.streams_opened(agent)
        try:
            response = live_agent.call_until(
                agent, lambda: _send(attempt, send), lambda: bool(self._reason_to_end(attempt))
            )
        except live_agent.BrokenOff:
            reason = self._reason_to_end(attempt) or "limit"
            _meter(attempt, streams, None, _OUT_OF_TIME if reason == "limit" else _STOPPED)
            run.refused_for, run.refusal = reason, _say(run, f"stop.{reason}")
            return run.refusal
        except Exception as error:
            cause = provider_errors.unwrapped(error)
            if isinstance(cause, InterruptedError):
                run.busy_until = time.time() + _RETRY_GRACE_SECONDS
                _meter(attempt, streams, None, _STOPPED)
                raise LeftToHermes(error) from None
            failure = provider_errors.classify(cause, attempt.endpoint.provider, request["model"])
            _meter(attempt, streams, None, failure)
            quotes_key = bool(attempt.api_key) and attempt.api_key in str(cause)
            if words := self._after(attempt, failure, final=quotes_key):  # Hermes would store it
                return words
            raise LeftToHermes(error) from None
        invalid = provider_errors.in_response(agent, response)
        _meter(attempt, streams, response, invalid)
        if invalid:
            return self._after(attempt, invalid) or response
        del self._failures_in_a_row[run.snapshot.run_id]
        return response

    def _reason_to_end(self, attempt: Attempt) -> str | None:
        run = attempt.run
        if time.time() - run.allowance.started_at > run.allowance.seconds:
            return "limit"
        if not live_agent.retries_unseen(attempt.endpoint.api_mode):
            return None  # a stop is met at the next verdict, and the answer reports its tokens
        if isinstance(run.sidecar, HaltKeepingSidecar) and run.sidecar.is_holding_halt(run.account):
            return "halted"
        member = self._roster.get(run.account)
        return member.stopped if member and member.stopped != "disabled" else None

    def _after(self, attempt: Attempt, failure: Failure, final: bool = False) -> str | None:
        """The words that end the turn, or None while Hermes may still recover."""
        run, agent, failures = attempt.run, attempt.agent, self._failures_in_a_row
        run_id = run.snapshot.run_id
        failures[run_id] += 1
        run.busy_until = time.time() + _RETRY_GRACE_SECONDS
        provider_errors.hush(agent)
        if attempt.api_key:
            if trouble := own_account.trouble_in(failure):
                del failures[run_id]
                return own_account.give_up(run, trouble)
            agent = None  # its spare keys and fallback models are the house's
        message = "stop.provider_too_long" if failure.too_long else _WORDS.get(failure.reason)
        words = _say(run, message or "stop.provider")
        if final or not provider_errors.may_recover(
            agent, attempt.request, failure, failures[run_id]
        ):
            del failures[run_id]
            run.refusal = words
            return words
        if run.is_in_chat:
            self.failed_turns.note(run.account, run.snapshot.room.chat_id, words)
        return None


def _send(attempt: Attempt, send: Callable[[ModelRequest], Any]) -> Any:
    request, key = attempt.request, attempt.api_key
    if not key:
        return send(request)
    with masked_in_logs(key):
        return send(api_keys.with_key(attempt.agent, attempt.endpoint.api_mode, request, key))


def _say(run: Run, message: str) -> str:
    return say(run.snapshot.person.language, message)


def _meter(attempt: Attempt, streams_before: int, response: Any, failure: Failure | None) -> None:
    run, request, agent = attempt.run, attempt.request, attempt.agent
    mode, provider, base_url = attempt.endpoint
    if failure and failure is not _STOPPED:
        log.warning("A call to %s at %s failed: %s", request.get("model"), provider, failure.cause)
    where: dict[str, Any] = {"provider": provider, "base_url": base_url}
    reopened = live_agent.streams_opened(agent) - streams_before - 1
    broken = [
        OtherCall(
            entry_id=new_entry_id(),
            run_id=run.snapshot.run_id,
            own_account=bool(attempt.api_key),
            **usage.reading(agent, mode, request, None, _STREAM_BROKE) | where,
        )
        for _ in range(reopened if live_agent.retries_unseen(mode) else 0)
    ]
    used = usage.reading(agent, mode, request, response, failure) | where
    reading = Meter(entry_id=attempt.entry_id, **used)
    if failure or broken or not api_modes.tool_calls(mode, response):
        metering.report(run, *broken, reading)
        run.wait_for_meter()  # no verdict of this run may follow, and the next run must know
    else:
        metering.report_with_verdict(run, reading)
