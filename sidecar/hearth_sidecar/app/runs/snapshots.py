"""The snapshot on which the plugin decides, and the version that says whether it still holds."""

import json

from sqlmodel import col

from hearth.wire.people import PersonView, Role
from hearth.wire.runs import ErrandView, Room, Snapshot
from hearth_sidecar.core.approvals import records
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.group import is_closed_room, is_open_room
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.policy import grants, rules
from hearth_sidecar.core.policy.tables import Grant
from hearth_sidecar.core.runs import background_runs, conversations, group_conversations
from hearth_sidecar.core.runs.tables import Conversation, Errand, Run
from hearth_sidecar.features.ai_accounts import accounts as ai_accounts
from hearth_sidecar.features.browser import logins
from hearth_sidecar.features.connectors import connections
from hearth_sidecar.features.ledger import budgets, tiers
from hearth_sidecar.features.spaces.folders import Folders
from hearth_sidecar.store.database import Transaction


def version(of_house: int, of_conversation: int) -> str:
    return f"{of_house}.{of_conversation}"


def take(tx: Transaction, run: Run) -> Snapshot:
    person, conversation = tx.get(Person, run.person_id), tx.get(Conversation, run.conversation_id)
    facts = conversations.facts(
        tx, conversation, "typed", "searched", "attachment", "typed_message"
    )
    room = conversations.room_of(conversation)
    rejected = records.rejected_since_spoken(tx, conversation)
    unknown = tx.all(Approval, Approval.owner_id == person.id, Approval.state == "UNKNOWN")
    agents, errand = conversations.agents_from_root(tx, run), background_runs.of(tx, conversation)
    group_conversations.note_if_open(tx, conversation)
    is_over = group_conversations.is_over(tx, conversation)
    accounts = connections.tools_for(tx, person.id, agents, room.is_private)
    can_browse = any(tool.opens_sites for tool in accounts.values())
    own = ai_accounts.of(tx, person.id)
    return Snapshot(
        version=version(tx.house.version, conversation.version),
        run_id=run.id,
        person=directory.view(person),
        room=room,
        in_household_group=is_open_room(tx, room),
        key="" if person.status == "removed" else tx.fingerprint_key(person.id),
        stopped=directory.stopped(tx, person),
        cancelled=run.cancelled or is_over or bool(errand and errand.state == "CANCELLED"),
        errand=_errand_view(errand) if errand else None,
        read_only=run.read_only,
        mark=conversation.mark,
        history_unknown=conversation.history_unknown,
        automatic_turns=conversation.automatic_turns,
        typed=facts["typed"],
        searched=facts["searched"],
        attachments=facts["attachment"],
        typed_messages=facts["typed_message"],
        rejected=frozenset(approval.fingerprint for approval in rejected),
        unknown=frozenset(approval.fingerprint for approval in unknown),
        policy=rules.policy(tx),
        trusted_sites=rules.trusted_sites(tx),
        # A grant is for one agent, and handing work on may only narrow what is allowed.
        grants=grants.for_run(tx, run, room) if len(agents) == 1 else (),
        connector_tools={} if is_closed_room(tx, room) else accounts,
        has_space=Folders.for_run(tx, run) is not None,
        locked_sites=logins.locked(tx, person.id, conversation) if can_browse else (),
        depth=run.depth,
        tool_limits=tuple(json.loads(agent.tools) for agent in agents),
        model=tiers.resolve(tx, run.tier),
        limits=budgets.limits(tx, *ai_accounts.budget_owners(person.id, own)),
        own_account=own.site if own else "",
    )


def _errand_view(errand: Errand) -> ErrandView:
    return ErrandView(kind=errand.kind, tools=json.loads(errand.tools), seconds=errand.seconds)


def imagine(tx: Transaction, person: Person | None, role: Role, group: bool) -> Snapshot:
    """A new conversation of this person, or of anyone with this role, for `policy explain`."""
    standing = (Grant.conversation_id == "", col(Grant.room_key).startswith("direct:"))
    held = grants.live(tx, Grant.owner_id == person.id, *standing) if person and not group else []
    return Snapshot(
        version="",
        run_id="",
        person=directory.view(person) if person else PersonView(id="", name=role, role=role),
        room=Room(kind="group" if group else "direct", platform="", chat_id=""),
        key="00",
        has_space=tx.house.has_spaces,
        stopped=directory.stopped(tx, person) if person else "paused" if tx.house.paused else None,
        policy=rules.policy(tx),
        trusted_sites=rules.trusted_sites(tx),
        grants=tuple(grants.view(tx, grant) for grant in held),
        connector_tools=connections.tools_for(tx, person.id if person else "", [], not group),
    )
