"""A conversation as the plugin would present it to the gate, with no Hermes and no sidecar."""

import json
import time
from typing import Any, cast

from hearth.enforce import history
from hearth.gate import asks, results
from hearth.gate.addresses import typed_addresses
from hearth.gate.attempt import Attempt
from hearth.gate.limits import Allowance
from hearth.gate.situation import Situation
from hearth.identity.run import Run
from hearth.identity.turns import message_digest
from hearth.identity.typed import Reading, wake_text
from hearth.sidecar import Sidecar
from hearth.wire.base import fingerprint
from hearth.wire.people import PersonView
from hearth.wire.policy import GrantView, PolicyRule
from hearth.wire.runs import Outcome, Room, Snapshot

_KEY = "5a" * 32


class Conversation:
    def __init__(self, policy: tuple[PolicyRule, ...], grants: tuple[GrantView, ...]) -> None:
        self._messages: list[dict[str, Any]] = []
        self._outcomes: list[Outcome] = []
        self._snapshot = Snapshot(
            version="1",
            run_id="run",
            person=PersonView(id="emma", name="Emma", role="member"),
            room=Room(kind="direct", platform="telegram", chat_id="1"),
            key=_KEY,
            policy=policy,
            grants=grants,
        )
        self._start_turn(Reading())

    def say(self, text: str) -> None:
        before = self._snapshot
        self._note(
            typed=before.typed | {fingerprint(_KEY, found) for found in typed_addresses(text)},
            typed_messages=before.typed_messages | {fingerprint(_KEY, message_digest(text))},
        )
        self._messages.append({"role": "user", "content": text})
        self._start_turn(Reading(typed=text, starter="person"))

    def ran(self, tool: str, values: dict[str, Any], result: str) -> None:
        origin = self._mark(tool, values)
        content = results.for_model(tool, _from_mcp(result), origin, ())
        self._messages.append({"role": "tool", "content": content})

    def approved(self, tool: str, values: dict[str, Any], result: str) -> None:
        """The result comes back in a new turn, in which nothing was typed."""
        self._mark(tool, values)
        approval_id = f"{len(self._outcomes):032x}"
        self._outcomes.append(
            Outcome(id=approval_id, tool=tool, state="SUCCEEDED", result=_from_mcp(result))
        )
        self._messages.append({"role": "user", "content": wake_text([approval_id])})
        self._start_turn(Reading(starter="wake"))

    def situation(self) -> Situation:
        """After the model call that precedes a tool call."""
        self._run.outside = history.outside_text({"messages": self._messages}, self._run)
        return self._run.situation()

    def _start_turn(self, reading: Reading) -> None:
        self._run = Run(
            sidecar=cast(Sidecar, None),  # only recording a verdict needs one
            account="telegram:1",
            snapshot=self._snapshot,
            reading=reading,
            allowance=Allowance(time.time()),
            private_folders=("/home/emma/.hermes", "/home/emma/.hearth"),
            outcomes=tuple(self._outcomes),
        )

    def _mark(self, tool: str, values: dict[str, Any]) -> str:
        origin = asks.result_origin(Attempt.of(tool, values, self._run.situation()))
        self._note(mark=self._snapshot.mark or origin)
        return origin

    def _note(self, **facts: Any) -> None:
        self._snapshot = self._run.snapshot = self._snapshot.model_copy(update=facts)


def _from_mcp(result: str) -> str:
    return json.dumps({"result": result}, ensure_ascii=False)
