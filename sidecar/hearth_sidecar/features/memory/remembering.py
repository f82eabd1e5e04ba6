"""One request to remember: known already, saved, or put on a card."""

from sqlmodel import col

from hearth.wire import memory as wire
from hearth.wire.base import Declined
from hearth.wire.calls import Call, encode_arguments
from hearth_sidecar.core.approvals import asking
from hearth_sidecar.store.database import Transaction

from . import entries, index_cache
from .access import Access
from .tables import Memory


def remember(tx: Transaction, access: Access, request: wire.Remember) -> wire.Remembered:
    person, title = access.person, " ".join(request.title.split())
    content = request.content.replace("\r\n", "\n").replace("\r", "\n")
    target = _target(tx, access, request, title)
    collection = target.collection if target else _collection(access, request)
    replaces = f"{target.id}:{target.revision}" if target else ""
    proposal = None
    for same in _with_content(tx, access, content):
        if same.status == "REJECTED" and access.run:
            return wire.Remembered(result="rejected_before", id="")
        if same.status == "REJECTED":
            tx.db.delete(same)  # the person's own command outranks their earlier no
        elif same.status == "PROPOSED":
            alike = (same.replaces, same.shared) == (replaces, not access.private)
            proposal = same if alike and not same.import_id else proposal
        elif not (access.private or access.covers(same)):
            continue  # switched off, and so as private as the rest
        elif not target and same.retrieval != "off":
            return wire.Remembered(result="known", id=same.id[: wire.ID_LENGTH])
        elif not target and not request.propose_because:  # saying it again switches it back on
            same.retrieval = "auto"
            entries.changed(tx, same, "adjusted", person.id)
            return wire.Remembered(result="known", id=same.id[: wire.ID_LENGTH])
    if target and tx.unseal(target, "content") == content:
        return wire.Remembered(result="known", id=target.id[: wire.ID_LENGTH])
    freed = entries.size(tx, target) if target else 0
    entries.check_room(tx, person.id, len(title) + len(content) - freed)
    if proposal is None:
        proposal = entries.propose(tx, person, title, content, request.sensitive)
        proposal.collection, proposal.replaces = collection, replaces
        proposal.document = request.document or bool(target and target.document)
        proposal.origin = request.origin
        proposal.shared = not access.private  # said to the household, in its group
    if request.propose_because:
        asking.ask(tx, person, _card(tx, proposal, target, request), access.run)
        return wire.Remembered(result="proposed", id="")
    entries.retitle(tx, proposal, title)
    proposal.origin = ""
    saved = entries.save(tx, person, proposal, "chat" if access.run else "command", access.run)
    return wire.Remembered(result="saved", id=saved.id[: wire.ID_LENGTH])


def _target(tx: Transaction, access: Access, request: wire.Remember, title: str) -> Memory | None:
    """The memory to replace. A document is also found by its name."""
    if request.memory_id:
        memory = access.find(tx, request.memory_id)
        if request.revision not in (0, memory.revision):
            raise Declined("memory.changed")
        return memory
    own = index_cache.index_of(tx, access.person.id).entries.values() if request.document else ()
    for entry in filter(access.sees, own):
        if entry.view.document and entry.view.title.casefold() == title.casefold():
            if access.run:  # the guard has not seen what would be replaced
                raise Declined("memory.name_taken", id=entry.view.id)
            return tx.get(Memory, entry.row_id)
    return None


def _collection(access: Access, request: wire.Remember) -> str:
    name = request.collection or next(iter(access.collections), "")
    if name not in access.collections:
        raise Declined("memory.closed")
    return name


def _with_content(tx: Transaction, access: Access, content: str) -> list[Memory]:
    """Memories with this content, among those that the agent may see and so cannot guess."""
    same = Memory.fingerprint == entries.fingerprint(tx, access.person.id, content)
    found = tx.all(Memory, same, *[col(Memory.shared)] * (not access.private))
    return [
        m for m in found if m.owner_id == access.person.id and m.collection in access.collections
    ]


def _card(tx: Transaction, proposal: Memory, target: Memory | None, why: wire.Remember) -> Call:
    shown = {"shared_memory" if proposal.shared else "memory": index_cache.view(tx, proposal).text}
    if target:
        label = "replaces_shared" if target.shared else "replaces"
        shown[label] = index_cache.view(tx, target).text
    return Call(
        kind="memory",
        tool="memory_remember",
        arguments=encode_arguments(shown),
        why=why.propose_because,
        origin=why.origin,
        subject=proposal.id,
    )
