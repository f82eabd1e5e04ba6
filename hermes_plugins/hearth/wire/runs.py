"""Runs, the snapshot that the gate decides on, and the record of each decision."""

from typing import Literal

from pydantic import Field

from .agents import AgentView
from .base import Done, Speaker, Tool, Wire
from .calls import Call, Ending, State
from .connectors import ConnectorTool
from .household import Housemate
from .ledger import Limit, Meter, ModelChoice
from .memory import Recalled
from .people import Address, PersonView, Stop
from .policy import GrantView, PolicyRule
from .project_views import Projects

Action = Literal["allow", "ask", "refuse"]
Starter = Literal["person", "wake", "automatic"]

MODEL_CALL = "(model)"  # stands for the tool in a decision about a model call
ERRAND_PLATFORM = "hearth"  # of the room of a run that Hearth itself starts
GROUP_ERRAND_PLATFORM = "hearth-group"  # the same, when the household's group reads the answer
QUERY_LENGTH = 2000
RESULT_LIMIT = 100_000  # characters of an approved call's result that reach the model


class Room(Wire):
    kind: Literal["direct", "group", "event"]
    platform: str
    chat_id: str
    thread_id: str = ""

    @property
    def address(self) -> Address:
        return Address(platform=self.platform, chat_id=self.chat_id, thread_id=self.thread_id)

    @property
    def is_private(self) -> bool:
        """Only its person reads the answers. Those to another event go where its route says."""
        return self.kind == "direct" or (self.kind, self.platform) == ("event", ERRAND_PLATFORM)

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.platform}:{self.chat_id}:{self.thread_id}"


class ErrandView(Wire):
    """The bounds of a run that Hearth started while its person was away."""

    kind: str
    tools: tuple[str, ...]  # globs
    seconds: int


class Snapshot(Wire):
    """Everything that a verdict depends on. The sets hold fingerprints under `key`."""

    version: str
    run_id: str
    person: PersonView
    room: Room
    key: str
    in_household_group: bool = False  # the room is the household's group, and sharing there is open
    stopped: Stop | None = None
    cancelled: bool = False
    errand: ErrandView | None = None
    read_only: bool = False
    mark: str = ""  # origin of the first outside text; empty while the conversation is clean
    history_unknown: bool = False
    automatic_turns: int = 0
    typed: frozenset[str] = frozenset()  # URLs and addresses
    searched: frozenset[str] = frozenset()
    attachments: frozenset[str] = frozenset()
    typed_messages: frozenset[str] = frozenset()
    rejected: frozenset[str] = frozenset()  # calls turned down since the person last spoke
    unknown: frozenset[str] = frozenset()  # calls whose outcome was lost
    policy: tuple[PolicyRule, ...] = ()
    trusted_sites: tuple[str, ...] = ()
    grants: tuple[GrantView, ...] = ()
    has_space: bool = False
    locked_sites: tuple[str, ...] = ()  # signed in at, and not approved for this conversation
    connector_tools: dict[str, ConnectorTool] = {}
    depth: int = 0  # of delegation; 0 in a person's own turn
    tool_limits: tuple[tuple[str, ...], ...] = ()  # globs of this agent and those that asked it
    model: ModelChoice = ModelChoice()
    limits: tuple[Limit, ...] = ()
    own_account: str = ""  # the site at which the person's own key pays; empty if the house does


class Outcome(Wire):
    """What became of a call that this conversation asked for."""

    id: str
    tool: str
    state: State
    result: str = ""
    new: bool = False
    agent: str = ""  # for a delegated task, who did it
    report: bool = False  # not a call, but something that Hearth sent them by itself
    note: str = ""  # of a reminder that has arrived: all that the model is told
    receipt: str = ""  # what its person was shown, of a change that has just been made


class OpenRun(Speaker):
    session_id: str
    room: Room
    starter: Starter
    message_digest: str
    previous_digest: str = ""  # of the last user message in the history
    joined_digest: str = ""  # of that one and this, should Hermes join them
    wholly_typed: bool = False
    outside: str = ""
    typed_addresses: tuple[str, ...] = ()
    attachments: tuple[str, ...] = ()
    reply_to: str = ""  # a message's id
    query: str = ""  # what memories should be relevant to


class OpenChildRun(Wire):
    parent_run_id: str


class OpenTaskRun(Wire):
    ticket: str


class OpenedRun(Wire):
    snapshot: Snapshot | None
    known: bool = False  # without a snapshot: a member, but not this conversation's
    memories: Recalled = Recalled()
    outcomes: tuple[Outcome, ...] = ()
    agent: AgentView | None = None  # None where its persona and skills are private
    colleagues: tuple[str, ...] = ()
    housemates: tuple[Housemate, ...] = ()
    projects: Projects = Projects()
    account: str = ""  # for a ticket, whose run it is
    task: str = ""


class RunRef(Wire):
    run_id: str


class Decision(RunRef):
    """A verdict, to be recorded only if the snapshot behind it is still current."""

    version: str
    tool: str
    action: Action
    rule: str
    marks: str = ""
    call: Call | None = None  # stored for an ask, and for a write that is allowed at once
    usage: Meter | None = None  # of the run's last model call, which is counted first


class Recorded(Wire):
    stale: Snapshot | None  # set when nothing was recorded: decide again on this
    approval_id: str = ""
    entry_id: str = ""  # in the ledger, for a model call that may go ahead
    api_key: str = Field(default="", repr=False)  # the person's own, lent for that one call
    approvers: tuple[str, ...] = ()  # names, when someone else was asked
    stand_ins: bool = False  # whether they are admins, asked because no guardian can answer
    marked_version: str = ""  # the snapshot's next, when the decision's mark is all that changed


class Searched(RunRef):
    urls: tuple[str, ...]


class ApprovalRef(Wire):
    approval_id: str


class StartedCall(Wire):
    call: Call | None  # None: it has started before and must never start again
    snapshot: Snapshot | None = None


class FinishCall(ApprovalRef):
    state: Ending
    result: str = ""
    refused_by: str = ""  # the rule, when the second check stopped it


OPEN_RUN = Tool("run_open", OpenRun, OpenedRun, "Start a run for one turn.")
OPEN_CHILD_RUN = Tool("run_open_child", OpenChildRun, OpenedRun, "Start a subagent's run.")
OPEN_TASK_RUN = Tool("run_open_task", OpenTaskRun, OpenedRun, "Redeem a ticket, once.")
END_RUN = Tool("run_end", RunRef, Done, "End a run and release its card.")
RECORD = Tool("run_record", Decision, Recorded, "Check the snapshot's version; audit a verdict.")
NOTE_SEARCH = Tool("run_note_search", Searched, Done, "Remember the URLs that a search returned.")
START_CALL = Tool("call_start", ApprovalRef, StartedCall, "Take an approved call, once.")
FINISH_CALL = Tool("call_finish", FinishCall, Done, "Record how a call ended.")
