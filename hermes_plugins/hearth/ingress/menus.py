"""The model's way to bring up Hearth's buttons. Every menu here only shows; a person presses."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import Field

from ..agents import commands as agents
from ..approvals import commands as approvals
from ..attention.follow_ups import follow_ups_menu
from ..attention.now import now_menu
from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..checks.commands import checks_menu
from ..connectors import commands as connectors
from ..dreams.commands import dream_menu
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..ledger import commands as ledger
from ..ledger.own_account import ai_menu
from ..lessons.commands import lessons_menu
from ..memory import menus as memory
from ..people import commands as people
from ..people.brief_commands import brief_menu
from ..people.contacts import contacts_menu
from ..people.group_commands import group_menu
from ..people.household import household_menu
from ..projects.menus import projects_menu
from ..research.commands import research_menu
from ..schedule.commands import schedules_menu
from ..watches.commands import watches_menu
from ..wire.people import Address

_MENUS_IN_A_TURN = 3
_MENUS: dict[str, Callable[[Asked], Outgoing | None]] = {
    "help": people.help_menu,
    "waiting": now_menu,
    "follow_ups": follow_ups_menu,
    "research": research_menu,
    "memories": lambda asked: memory.overview(asked, asked.argument),
    "forget": memory.which_to_forget,
    "dream_tidy_memories": dream_menu,
    "export": memory.export_offer,
    "lists": memory.lists,
    "permissions": lambda asked: approvals.grants(replace(asked, argument="")),
    "profile": people.profile_menu,
    "invite": people.invite_menu,
    "household_roles": household_menu,
    "contacts": contacts_menu,
    "projects": projects_menu,
    "group": group_menu,
    "morning_brief": brief_menu,
    "stop": people.halt_menu,
    "schedules": schedules_menu,
    "watches": watches_menu,
    "checks": checks_menu,
    "connections": connectors.connections_menu,
    "agents": agents.agent_menu,
    "skills": agents.skill_menu,
    "lessons": lessons_menu,
    "model": ledger.tier_menu,
    "cost": ledger.spend_menu,
    "own_ai_key": ai_menu,
    "why": ledger.why,
}


class _Menu(ToolArguments):
    menu: str = Field(
        description="`waiting`: what needs them. `profile`: language, zone. `connections`: mail, "
        "calendar, browser. `stop`: halt your work. `why`: explain your last action",
        json_schema_extra={"enum": [*_MENUS]},
    )
    about: str = Field(
        default="",
        max_length=200,
        description="Search words, IANA zone, language code, HH:MM or name",
    )


def menu_tool(post: Callable[[Address, Outgoing], None]) -> OwnTool[Any]:
    def show(run: Run, given: _Menu) -> dict[str, Any]:
        if given.menu not in _MENUS:
            return {"error": f"menu: one of {', '.join(_MENUS)}"}
        if run.use("hearth_menu") > _MENUS_IN_A_TURN:
            return {"error": "Enough menus for one turn."}
        snapshot = run.snapshot
        asked = Asked(
            run.sidecar, run.account, snapshot.person, given.about, run_id=snapshot.run_id
        )
        if menu := _MENUS[given.menu](asked):
            post(snapshot.room.address, menu)
        shown = {"status": "shown", "changed": "nothing, until they tap a button"}
        return with_receipt(run, shown, given.menu)

    return OwnTool("hearth_menu", "Show them a menu.", _Menu, show)
