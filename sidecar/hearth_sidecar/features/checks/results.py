"""From a check's report, through its evaluation, to one message or none."""

import json

from sqlmodel import col

from hearth.wire import checks as wire
from hearth.wire.display import tool_title
from hearth.wire.i18n import quoted, say
from hearth.wire.outbox import Button
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.people.wording import button
from hearth_sidecar.core.runs import background_runs
from hearth_sidecar.core.runs.tables import Errand
from hearth_sidecar.features.follow_ups import follow_ups
from hearth_sidecar.features.reports import delivery
from hearth_sidecar.store.database import Transaction

from . import preferences, start, topics
from .tables import Check

_EVALUATION_SECONDS = 30
_EMPTY_BEFORE_OFFER = 7


class _Message:
    def __init__(self, tx: Transaction, check: Check) -> None:
        self.tx, self.check, self.person = tx, check, tx.get(Person, check.owner_id)
        self.blocks: list[str] = []
        self.buttons: list[tuple[Button, ...]] = []
        self.titles: list[str] = []

    def say(self, message: str, **params: object) -> str:
        return say(self.person.language, message, **params)

    def add_topic(self, seen: wire.Seen, message: str, text: str, source: str = "") -> None:
        topic, number = topics.add(self.tx, self.check, seen), len(self.titles) + 1
        self.titles.append(text.partition("\n")[0])
        self.blocks.append(self.say(message, number=number, text=quoted(text), source=source))
        command = f"/check dismiss {topic.id}"
        self.buttons.append((button(self.person, "check.dismiss", command, number=number),))

    def send(self) -> None:
        tx, person = self.tx, self.person
        asked_for = self.check.started_by == "person"
        delivery.send(
            tx,
            person,
            wire.CHECK,
            self.check.id,
            "\n".join(self.titles),
            "\n\n".join([self.say("check.heading")] * bool(self.titles) + self.blocks),
            self.buttons,
            not_before=0 if asked_for else preferences.end_of_quiet_hours(tx, person),
        )


def checked_of(tx: Transaction, check: Check) -> wire.Checked:
    return wire.Checked.model_validate_json(tx.unseal(check, "checked") or "{}")


def looked(tx: Transaction, errand: Errand) -> None:
    check = tx.get(Check, errand.subject)
    if check.checked is None:
        _failed(tx, check, errand)
    elif instruction := checked_of(tx, check).evaluation:
        person = tx.get(Person, check.owner_id)
        background_runs.start(
            tx,
            person,
            wire.EVALUATION,
            instruction,
            subject=check.id,
            read_only=True,
            tools=(),
            seconds=_EVALUATION_SECONDS,
        )
    else:
        _conclude(tx, check)


def evaluated(tx: Transaction, errand: Errand) -> None:
    """Finish an evaluated check. Without choices, only the findings go out."""
    _conclude(tx, tx.get(Check, errand.subject))


def _conclude(tx: Transaction, check: Check) -> None:
    checked, message = checked_of(tx, check), _Message(tx, check)
    for finding in checked.findings:
        seen = wire.Seen(topic=finding.topic, source=finding.source, quote=finding.quote)
        text = "\n".join(
            filter(None, (finding.title, finding.change, finding.why, f"→ {finding.next_step}"))
        )
        is_link = "://" in finding.source
        source = finding.source if is_link else tool_title(finding.source, message.person.language)
        message.add_topic(seen, "check.finding", text, source)
    for problem, choice in zip(checked.problems, json.loads(check.choices), strict=False):
        _act(tx, message, problem, wire.Choice.model_validate(choice))
    check.outcome = "FINDINGS" if message.titles else "NOTHING_NEW"
    asked_for, before = check.started_by == "person", _before(tx, check)
    told_before = before and checked_of(tx, before).unread_sources == checked.unread_sources
    if checked.unread_sources and (asked_for or message.titles or not told_before):
        sources = quoted("\n".join(checked.unread_sources))
        message.blocks.append(message.say("check.unread", sources=sources))
    if asked_for and not message.blocks:
        message.blocks.append(message.say("check.nothing_new"))
    if check.started_by == "clock":
        _count_empty(tx, message)
    if message.blocks:
        message.send()


def _act(tx: Transaction, message: _Message, problem: wire.Problem, choice: wire.Choice) -> None:
    person, seen = message.person, wire.Seen(topic=problem.topic, is_problem=True)
    event, rule = f"check.{choice.level.lower()}", ",".join(choice.reasons)
    chain.record(tx, event, person_id=person.id, rule=rule, subject=message.check.id)
    if choice.level == "EXECUTE":
        topics.add(tx, message.check, seen).told_at = tx.now  # or each day would look again
        start.start(tx, person, "policy", focus=problem.action)
    elif choice.level != "IGNORE":
        text = f"{problem.problem}\n→ {problem.action}"
        message.add_topic(seen, f"check.problem_{choice.level}", text)
    if choice.level == "ASK":
        proposal = follow_ups.propose(
            tx, person, problem.action, problem.problem, problem.topic, announce=False
        )
        if proposal.follow_up and proposal.outcome == "proposed":
            keep = follow_ups.buttons(person, proposal.follow_up)[0]
            label = message.say("check.keep", number=len(message.titles))
            message.buttons[-1] = (keep.model_copy(update={"label": label}), *message.buttons[-1])


def _count_empty(tx: Transaction, message: _Message) -> None:
    preference = preferences.of(tx, message.person)
    preference.empty_in_a_row = 0 if message.titles else preference.empty_in_a_row + 1
    if preference.empty_in_a_row == _EMPTY_BEFORE_OFFER:
        message.blocks.append(message.say("check.offer_pause"))
        message.buttons.append((button(message.person, "check.turn_off", "/check off"),))


def _failed(tx: Transaction, check: Check, errand: Errand) -> None:
    """Report a check that gave no report, once in a row."""
    check.outcome, message, before = "FAILED", _Message(tx, check), _before(tx, check)
    spent = errand.failure == "budget"
    if spent:
        is_news = background_runs.is_first_over_budget(tx, errand)
    else:
        is_news = not (before and before.outcome == "FAILED")
    if check.started_by == "person" or is_news:
        message.blocks.append(message.say("schedule.budget" if spent else "check.failed"))
        message.send()


def _before(tx: Transaction, check: Check) -> Check | None:
    ended = (Check.owner_id == check.owner_id, Check.id != check.id, Check.outcome != "")
    return tx.first(Check, *ended, order=col(Check.created_at).desc())
