"""Which commands exist, and for whom."""

from ..agents import commands as agents
from ..approvals import commands as approvals
from ..attention.follow_ups import follow_ups
from ..attention.now import now
from ..chat.commands import Asked, Command
from ..chat.messages import Inbound, Outgoing
from ..checks.commands import check
from ..connectors import commands as connectors
from ..dreams.commands import dream
from ..ledger import commands as ledger
from ..ledger.own_account import ai
from ..lessons.commands import lessons
from ..memory import commands as memory
from ..people import commands as people
from ..people.brief_commands import brief
from ..people.contacts import contacts
from ..people.group_commands import group
from ..people.household import answer, household
from ..projects.commands import project
from ..research.commands import research
from ..schedule.commands import schedules
from ..sidecar import Sidecar
from ..watches.commands import watches
from ..wire.base import Declined
from ..wire.people import Member
from .questions import choose

COMMANDS: dict[str, Command] = {
    "hearth": people.help_menu,
    "now": now,
    "followups": follow_ups,
    "research": research,
    "memories": memory.memories,
    "yes": approvals.yes,
    "no": approvals.no,
    "grants": approvals.grants,
    "remember": memory.remember,
    "note": memory.note,
    "lists": memory.lists,
    "forget": memory.forget,
    "halt": people.halt,
    "me": people.me,
    "invite": people.invite,
    "household": household,
    "contacts": contacts,
    "project": project,
    "answer": answer,
    "group": group,
    "brief": brief,
    "schedules": schedules,
    "watches": watches,
    "check": check,
    "dream": dream,
    "connect": connectors.connect,
    "connections": connectors.connections,
    "agent": agents.agent,
    "skill": agents.skill,
    "lessons": lessons,
    "tier": ledger.tier,
    "why": ledger.why,
    "spend": ledger.spend,
    "ai": ai,
    "choose": choose,
}
ABOUT_CARDS = ("yes", "no", "now")
START_AFRESH = ("new", "reset")
IN_THE_MENU = ("hearth", "now", "memories")

# Hermes's own commands pass this one list for every role. The rest can loosen a guard, open
# someone else's chat, replay a message as if typed, or upload logs.
_HERMES_COMMANDS = (*START_AFRESH, "stop")
_HERMES_COMMANDS_THAT_CALL_A_MODEL = ("compress", "compact")
_MEAN_HELP = ("help", "start", "commands")
WORK_IN_GROUPS = ("hearth", "lists", "group", "brief", "memories", "schedules", "halt", "choose")


def is_for_hermes(inbound: Inbound, member: Member) -> bool:
    allowed = _HERMES_COMMANDS + (() if member.stopped else _HERMES_COMMANDS_THAT_CALL_A_MODEL)
    return inbound.command in allowed and not inbound.forwarded


def run(sidecar: Sidecar, inbound: Inbound, member: Member) -> Outgoing | None:
    """Run a command, blocking on the sidecar. Raises Declined if it does nothing."""
    name = "hearth" if inbound.command in _MEAN_HELP else inbound.command
    if inbound.forwarded and (name in COMMANDS or name in _HERMES_COMMANDS):
        raise Declined("chat.forwarded_command")
    if name not in COMMANDS:
        raise Declined("chat.unknown_command")
    if not inbound.direct and name not in WORK_IN_GROUPS:
        raise Declined("chat.direct_only")
    asked = Asked(
        sidecar,
        inbound.account,
        member.person,
        inbound.argument,
        channel="tap" if inbound.tapped else "command",
        message_id=inbound.message_id if inbound.tapped else inbound.reply_to,
        tapped_label=inbound.tapped_label,
        tapped_text=inbound.tapped_text,
        tapped_among=inbound.tapped_among,
        phone_language=inbound.language_hint,
        group=None if inbound.direct else inbound.chat,
    )
    return COMMANDS[name](asked)
