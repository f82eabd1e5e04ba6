"""A run: one turn's person, room and snapshot. Nothing that the model writes can change them."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..gate.limits import Allowance
from ..gate.outside import OutsideText
from ..gate.situation import Situation
from ..sidecar import Sidecar, Unavailable
from ..wire.agents import AgentView, SkillText
from ..wire.calls import Call
from ..wire.household import Housemate
from ..wire.ledger import Meter
from ..wire.memory import Recalled
from ..wire.notes import KeptNotes, NotePart
from ..wire.project_views import Projects
from ..wire.runs import RECORD, Action, Decision, Outcome, Recorded, RunRef, Snapshot
from .model_question import Question
from .typed import Reading

_MAX_STALE_SNAPSHOTS = 8


@dataclass(frozen=True)
class Ruling:
    action: Action
    rule: str
    marks: str = ""
    call: Call | None = None
    shares: dict[str, Any] | None = None  # the arguments, if housemates can read them


@dataclass
class Run:
    sidecar: Sidecar
    account: str
    snapshot: Snapshot
    reading: Reading
    allowance: Allowance
    private_folders: tuple[str, ...]
    parent: "Run | None" = None
    memories: Recalled = field(default_factory=Recalled)
    outcomes: tuple[Outcome, ...] = ()
    outside: OutsideText = field(default_factory=OutsideText)
    uses: dict[str, int] = field(default_factory=dict)  # of tools with a limit of their own
    agent: AgentView | None = None
    colleagues: tuple[str, ...] = ()
    housemates: tuple[Housemate, ...] = ()
    projects: Projects = field(default_factory=Projects)
    skills: tuple[SkillText, ...] | None = None  # None until they have been picked
    task: str = ""
    question: Question | None = None  # when the plugin worded the task, and reads its answer
    answer: str | None = None
    refusal: str = ""  # what Hearth last said in the model's place
    refused_for: str = ""
    tools_sent: int | None = None
    reread: list[str] = field(default_factory=list)  # the person's messages, in a check
    shown: list[str] = field(default_factory=list)  # on this turn's receipts and cards
    was_refused: bool = False  # some call of this turn
    steps: list[str] = field(default_factory=list)  # for the progress message
    notes: list[str] = field(default_factory=list)  # for this turn's note to the model
    note_parts: tuple[NotePart, ...] = ()  # of every note in its latest request
    noted_at: str = ""  # the place of this turn's note, once it is written
    kept: KeptNotes | None = None  # as the sidecar has them; None until they are loaded
    first_snapshot: Snapshot | None = None  # fixes the turn's instructions and tools
    offered: dict[str, bool] = field(default_factory=dict)  # by tool, under that snapshot
    lent: set[str] = field(default_factory=set)
    shared: list[tuple[str, dict[str, Any]]] = field(default_factory=list)  # unasked, for row 7
    endpoint: str = ""  # of its first model call
    has_asked: bool = False
    ended: bool = False
    busy_until: float = math.inf  # Hermes does not report the end of a turn that failed
    last_read: str = ""  # the origin of this turn's latest result from outside
    metered: threading.Event | None = None  # set once its last model call is in the ledger
    usage: Meter | None = None  # of that call, while it waits to go with the next verdict
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def ref(self) -> RunRef:
        return RunRef(run_id=self.snapshot.run_id)

    @property
    def asker(self) -> dict[str, Any]:
        """The fields by which a request names this run and its speaker."""
        return {"account": self.account, "run_id": self.snapshot.run_id}

    @property
    def is_in_chat(self) -> bool:
        """Whether this is a turn of a chat, and not a task or a subagent."""
        return not (self.task or self.parent)

    @property
    def latest_origin(self) -> str:
        """The latest source of outside text, which is the one that a card names."""
        origin = self.reading.origin
        if origin in ("forward", "attachment"):
            return origin
        return self.last_read or self.snapshot.mark

    def situation(self) -> Situation:
        now = time.time()
        return Situation(
            snapshot=self.snapshot,
            now=now,
            typed=self.reading.typed,
            outside=self.outside,
            private_folders=self.private_folders,
            remembered="\n".join(
                one.content for one in (*self.memories.entries, *self.memories.relevant)
            ),
            over_limit=self.allowance.exceeded(now),
            lent=frozenset(self.lent),
            shared=tuple(self.shared),
        )

    def rule_on(self, tool: str, judge: Callable[[Situation], Ruling]) -> tuple[Ruling, Recorded]:
        """Judge, and have the sidecar record it. A stale snapshot is replaced and judged again."""
        with self._lock:
            for _ in range(_MAX_STALE_SNAPSHOTS):
                ruling = judge(self.situation())
                decision = Decision(
                    run_id=self.snapshot.run_id,
                    version=self.snapshot.version,
                    tool=tool,
                    action=ruling.action,
                    rule=ruling.rule,
                    marks=ruling.marks,
                    call=ruling.call,
                    usage=self.usage,
                )
                recorded = self.sidecar.call(RECORD, decision)
                if self.usage is decision.usage:
                    self.usage = None
                if recorded.marked_version:
                    marked = {"version": recorded.marked_version, "mark": ruling.marks}
                    self.snapshot = self.snapshot.model_copy(update=marked)
                if recorded.stale is None:
                    self.was_refused |= ruling.action == "refuse"
                    if ruling.action == "allow" and ruling.marks:
                        self.last_read = ruling.marks
                    if ruling.action == "allow" and ruling.shares is not None:
                        self.shared.append((tool, ruling.shares))
                    return ruling, recorded
                self.snapshot = recorded.stale
        raise Unavailable("the snapshot keeps changing")

    def record_read(self, tool: str, origin: str = "") -> None:
        """Record a read that Hearth's own code made. With an origin, it taints the conversation."""
        self.rule_on(tool, lambda _: Ruling("allow", "6.read", origin))

    def wait_for_meter(self) -> None:
        if self.metered:
            self.metered.wait()

    def use(self, tool: str) -> int:
        """Count one use of a tool by this turn or its subagents, and return the count."""
        if self.parent:
            return self.parent.use(tool)
        with self._lock:
            self.uses[tool] = self.uses.get(tool, 0) + 1
            return self.uses[tool]
