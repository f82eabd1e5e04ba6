"""Every model call: row 1 and the budget, our context on a copy, the meter, the reply filter."""

import logging
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from ..agents.context import load_skills
from ..gate import limits, rules
from ..gate.replies import safe_reply
from ..gate.situation import Situation
from ..hermes import api_keys, api_modes, live_agent, tiers
from ..hermes.api_modes import SILENCE, ModelRequest
from ..identity.roster import Roster
from ..identity.run import Ruling, Run
from ..identity.turns import NotAllowed, Turns
from ..ledger import own_account
from ..ledger.rules import TURNS_AT_ONCE, spent_limit
from ..people.group_talk import GroupTalk
from ..sidecar import Unavailable
from ..spaces.arrivals import Arrivals
from ..wire.base import Declined
from ..wire.i18n import catalogue, say
from ..wire.locales import moment_words
from ..wire.money import limit_words
from ..wire.runs import MODEL_CALL
from . import history, prompt
from .continuity import Continuity
from .echoes import mentions, without_echo
from .provider import Attempt, LeftToHermes, Provider
from .provider import Endpoint as Endpoint

log = logging.getLogger(__name__)

_MAX_TOOL_SECONDS = 300
# The stand-in model's default. Programs written for 0.1.0 wait for it after an approved call.
_AWAITED_BY_SCRIPTS = "OK."


class _Prepared(NamedTuple):
    run: Run
    request: ModelRequest
    entry_id: str
    api_key: str


class ModelGuard:
    def __init__(self, turns: Turns, roster: Roster) -> None:
        self._turns = turns
        self._roster = roster
        self._arrivals = Arrivals()
        self._continuity = Continuity()
        self._group_talk = GroupTalk()
        self.provider = Provider(roster)

    def around_call(
        self, request: ModelRequest, next_call: Callable[..., Any], turn_id: str, endpoint: Endpoint
    ) -> Any:
        """Raises only what the provider raised, which Hermes retries through here again."""
        mode = endpoint.api_mode
        try:
            agent = live_agent.calling_agent()
            prepared = self._prepare(request, turn_id, endpoint, agent)
            if isinstance(prepared, str):
                return api_modes.answer(mode, prepared)
            run = prepared.run
            response = self.provider.ask(Attempt(*prepared, endpoint, agent), next_call)
            run.busy_until = time.time() + _MAX_TOOL_SECONDS
            if isinstance(response, str):
                return api_modes.answer(mode, response)
            situation = run.situation()
            if api_modes.ended_abnormally(mode, response):
                begun = api_modes.reply_text(mode, response)
                words = say(run.snapshot.person.language, "stop.cut_short")
                return api_modes.answer(mode, safe_reply(f"{begun}\n\n{words}", situation).strip())
            api_modes.tame_tool_names(mode, response)
            api_modes.edit_reply(mode, response, lambda text: safe_reply(text, situation))
        except LeftToHermes as left:
            raise left.error from left.error.__cause__
        except Exception as error:
            return api_modes.answer(mode, self._apology(turn_id, error))
        return response

    def final_reply(self, text: str, session_id: str) -> str:
        """Filters again, for text that Hermes assembled or fetched past the middleware."""
        run = self._turns.latest_in(session_id)
        if run and run.task:
            run.answer = None if text in (SILENCE, run.refusal) else text
            return SILENCE
        reply = text if run and text == run.refusal else self._filtered(text, run)
        if run and run.reading.starter == "wake":
            own_words = reply not in (SILENCE, run.refusal) and without_echo(reply, (), "")
            self._turns.note_wake_ended(run, answered=bool(own_words))
        return reply

    @staticmethod
    def _filtered(text: str, run: Run | None) -> str:
        if run and not run.was_refused and (shown := run.shown or _repeated_receipts(run, text)):
            text = without_echo(text.replace(SILENCE, ""), shown, run.reading.typed)
        return safe_reply(text, run.situation() if run else None).strip() or SILENCE

    def _prepare(
        self, request: ModelRequest, turn_id: str, endpoint: Endpoint, agent: Any
    ) -> _Prepared | str:
        """The request to send, or the words to answer in the model's place."""
        if not api_modes.is_supported(endpoint.api_mode):
            raise ValueError(f"Hearth cannot guard the API mode {endpoint.api_mode}")
        run = self._turns.open(turn_id)
        self.provider.goes_on(run)
        if run.has_asked:
            return SILENCE
        first = not run.endpoint
        crowded = first and not (run.snapshot.depth or run.task) and self._is_crowded(run)
        run.endpoint = run.endpoint or endpoint.base_url or endpoint.provider
        moved = run.endpoint != (endpoint.base_url or endpoint.provider)
        run.allowance.model_calls += 1
        run.busy_until = math.inf
        if run.skills is None:
            load_skills(run)

        def judge(now: Situation) -> Ruling:
            site = now.snapshot.own_account
            stranded = bool(site) and not api_keys.can_carry(agent, endpoint.api_mode, site)
            return _judge(run, now, crowded, moved, stranded)

        ruling, recorded = run.rule_on(MODEL_CALL, judge)
        if ruling.action != "allow":
            run.refused_for = ruling.rule.partition(".")[2]
            if run.refused_for == own_account.RULE:
                return own_account.give_up(run, "elsewhere")
            run.refusal = _refusal_words(run, run.refused_for)
            return run.refusal
        if bool(recorded.api_key) != bool(run.snapshot.own_account):
            raise Unavailable("the key does not match the snapshot")
        if first:
            self._arrivals.take_in(run, "".join(api_modes.user_texts(request)[-1:]))
        self._continuity.load(run)
        if first:
            self._group_talk.take_in(run, time.time())
        run.outside = history.outside_text(request, run)
        request = tiers.fit(agent, endpoint.api_mode, request, run.snapshot.model)
        request = prompt.build(endpoint.api_mode, request, run, run.allowance.started_at)
        request = self._continuity.finish(run, request)
        run.tools_sent = max(run.tools_sent or 0, len(request.get("tools", ())))
        return _Prepared(run, request, recorded.entry_id, recorded.api_key)

    def _is_crowded(self, run: Run) -> bool:
        return self._turns.others_at_work(run, time.time()) >= TURNS_AT_ONCE

    def _apology(self, turn_id: str, error: Exception) -> str:
        language = self._roster.language_of(self._turns.account_of(turn_id))
        if isinstance(error, NotAllowed):
            return say(language, "stop.not_yours") if error.member else SILENCE
        if isinstance(error, Declined):
            return say(language, error.message, **error.params)
        expected = isinstance(error, Unavailable)
        log.error("Hearth refused a model call: %r", error, exc_info=not expected)
        words = say(language, "stop.unavailable")
        if run := self._turns.running(turn_id):
            run.refusal = words
        return words


def _repeated_receipts(run: Run, reply: str) -> list[str]:
    """The receipts of the approved calls that woke this turn, if its reply adds nothing to them."""
    if run.reading.starter != "wake" or run.snapshot.room.kind != "direct":
        return []
    shown = [f"{one.tool} {one.receipt}" for one in run.outcomes if one.receipt]
    only_acknowledges = reply != _AWAITED_BY_SCRIPTS and not without_echo(reply, (), "")
    return shown if only_acknowledges or mentions(reply, shown) else []


def _judge(
    run: Run, situation: Situation, crowded: bool, endpoint_moved: bool, key_stranded: bool
) -> Ruling:
    snapshot = situation.snapshot
    if verdict := rules.stop_verdict(situation):
        return Ruling("refuse", verdict.rule)
    reasons = {
        "nothing_new": run.reading.starter == "wake" and not any(o.new for o in run.outcomes),
        "automatic": not snapshot.depth and snapshot.automatic_turns > limits.AUTOMATIC_TURNS,
        "budget": spent_limit(snapshot.limits, situation.now),
        # Hermes's own fallback would send the chosen model's name to another provider.
        "model": snapshot.model.name and (not snapshot.model.model or endpoint_moved),
        own_account.RULE: key_stranded,
        "busy": crowded,
    }
    reason = next((name for name, holds in reasons.items() if holds), None)
    return Ruling("refuse", f"1.{reason}") if reason else Ruling("allow", "1.open")


def _refusal_words(run: Run, reason: str) -> str:
    person = run.snapshot.person
    if reason == "budget" and (limit := spent_limit(run.snapshot.limits, time.time())):
        budget = limit_words(limit, person.language)
        resets = moment_words(person.local(limit.resets_at), person.language)
        return say(person.language, "stop.budget", budget=budget, time=resets)
    if reason == "automatic" and run.snapshot.automatic_turns > limits.AUTOMATIC_TURNS + 1:
        return SILENCE  # it has been said
    return catalogue(person.language).get(f"stop.{reason}", SILENCE)
