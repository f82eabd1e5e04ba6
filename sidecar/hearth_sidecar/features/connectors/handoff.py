"""The card that hands a browser's screen to its person. Its yes is "Done"."""

from hearth.wire.browser import Handoff
from hearth.wire.calls import Call, encode_arguments
from hearth.wire.connectors import CONNECTION_ARGUMENT
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.features.browser import logins
from hearth_sidecar.store.database import Transaction

from .accepted import model_name
from .authorization import Permit


def ask(tx: Transaction, permit: Permit, handoff: Handoff) -> None:
    """The stored call is a read, whose result tells the model where things stand afterwards."""
    manifest, run = permit.connector.manifest, tx.get(Run, permit.run_id)
    tool = model_name(manifest.id, "read" if manifest.browser_driver else manifest.verify.tool)
    call = Call(
        tool=tool,
        arguments=encode_arguments({CONNECTION_ARGUMENT: permit.connection_id}),
        why="handoff",
        account=manifest.title,
        pin=permit.pin,
        marks=f"tool:{tool}",
        subject=handoff.host,
        handoff=handoff,
    )
    approval, _ = asking.ask(tx, tx.get(Person, run.person_id), call, run)
    whose = {"person_id": run.person_id, "agent_id": run.agent_id, "run_id": run.id}
    chain.record(tx, "call.ask", tool=tool, rule="10.handoff", subject=approval.id, **whose)
    if run.ended_at:  # an approved step has met it, so no turn will release the card
        asking.release_cards(tx, run)


def approve_site(tx: Transaction, permit: Permit, host: str) -> None:
    if permit.connector.manifest.browser_driver:
        conversation = tx.get(Conversation, permit.conversation_id)
        logins.unlock(tx, permit.person_id, conversation, host)
