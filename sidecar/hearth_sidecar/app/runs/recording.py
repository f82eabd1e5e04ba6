"""Recording a verdict, if the snapshot behind it still holds. Every call waits for this."""

import json

from hearth.wire import runs as wire
from hearth_sidecar.app import card_table
from hearth_sidecar.core.approvals import executing
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people.tables import Guardianship, Person
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.features.ai_accounts import accounts as ai_accounts
from hearth_sidecar.features.contacts import book
from hearth_sidecar.features.ledger import entries
from hearth_sidecar.store.database import Transaction

from . import snapshots

_FACTS = """
    SELECT run.person_id, run.agent_id, run.tier, run.conversation_id, room, mark, errand_id,
        (SELECT version FROM house) AS house_version, conversation.version AS conversation_version,
        ai_account.id AS ai_account_id
    FROM run JOIN conversation ON conversation.id = run.conversation_id
    LEFT JOIN ai_account ON ai_account.owner_id = run.person_id
    WHERE run.id = ?"""


def record(tx: Transaction, decision: wire.Decision) -> wire.Recorded:
    if decision.usage:
        entries.meter(tx, decision.usage)  # a cap that this reaches makes the snapshot stale
    (facts,) = tx.sql(_FACTS, decision.run_id)
    if decision.version != snapshots.version(facts.house_version, facts.conversation_version):
        return wire.Recorded(stale=snapshots.take(tx, tx.get(Run, decision.run_id)))
    whose = {"run_id": decision.run_id, "person_id": facts.person_id, "agent_id": facts.agent_id}
    is_model_call = decision.tool == wire.MODEL_CALL
    if is_model_call and decision.action == "allow":
        key = ai_accounts.lend(tx, facts.ai_account_id) if facts.ai_account_id else ""
        entry_id = entries.open_entry(
            tx, tier=facts.tier, errand_id=facts.errand_id, own_account=bool(key), **whose
        )
        return wire.Recorded(stale=None, entry_id=entry_id, api_key=key)
    if is_model_call:
        tx.get(Run, decision.run_id).status = "refused"
    recorded = _store_call(tx, decision)
    if decision.action == "allow" and decision.marks and not facts.mark:
        conversation = tx.get(Conversation, facts.conversation_id)
        conversations.mark(conversation, decision.marks)
        if decision.call is None:
            version = snapshots.version(facts.house_version, conversation.version)
            recorded = wire.Recorded(stale=None, marked_version=version)
    chain.record(
        tx,
        f"{'model' if is_model_call else 'call'}.{decision.action}",
        tool=decision.tool,
        rule=decision.rule,
        channel=json.loads(facts.room)["platform"],
        subject=recorded.approval_id,
        **whose,
    )
    return recorded


def _store_call(tx: Transaction, decision: wire.Decision) -> wire.Recorded:
    if decision.call is None or decision.action == "refuse":
        return wire.Recorded(stale=None)
    run = tx.get(Run, decision.run_id)
    person = tx.get(Person, run.person_id)
    if decision.action == "allow":
        approval = executing.commit_unasked(tx, person, decision.call, run, decision.rule)
        return wire.Recorded(stale=None, approval_id=approval.id)
    call = book.labelled(tx, person, decision.call)
    approval, approvers = card_table.ask(tx, person, call, run)
    others = [other for other in approvers if other.id != person.id]
    return wire.Recorded(
        stale=None,
        approval_id=approval.id,
        approvers=tuple(other.name for other in others),
        stand_ins=any(not tx.db.get(Guardianship, (person.id, other.id)) for other in others),
    )
