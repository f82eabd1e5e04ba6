"""Who may see which memory. Forbidden and missing look the same."""

import json
from dataclasses import dataclass

from sqlmodel import col

from hearth.wire import memory as wire
from hearth.wire.base import Declined
from hearth_sidecar.core.people import directory, group
from hearth_sidecar.core.people.agent_tables import Agent
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.store.database import Transaction

from .index import Entry
from .tables import Memory


@dataclass(frozen=True)
class Access:
    """Access to memory: a person's own, or the narrower one of a model that works for them."""

    person: Person
    run: Run | None = None
    collections: tuple[str, ...] = wire.COLLECTIONS
    private: bool = True  # otherwise it covers only what is shared

    @classmethod
    def of(cls, tx: Transaction, request: wire.Reader) -> "Access":
        person = directory.speaker(tx, request.account)
        if not request.run_id:
            return cls(person)
        run = tx.db.get(Run, request.run_id)
        if run is None or run.person_id != person.id:
            raise Declined("chat.not_found")
        return cls.of_run(tx, run)

    @classmethod
    def of_run(cls, tx: Transaction, run: Run) -> "Access":
        room = conversations.room_of_run(tx, run)
        agent = tx.db.get(Agent, run.agent_id)
        is_open = room.is_private or group.is_open_room(tx, room)
        given = json.loads(agent.collections) if agent and is_open else []
        allowed = tuple(name for name in wire.COLLECTIONS if name in given or "*" in given)
        return cls(tx.get(Person, run.person_id), run, allowed, room.is_private)

    def covers(self, memory: Memory | wire.MemoryView) -> bool:
        hidden = self.run is not None and memory.retrieval == "off"
        in_reach = self.private or memory.shared
        return in_reach and memory.collection in self.collections and not hidden

    def sees(self, entry: Entry) -> bool:
        return self.covers(entry.view)

    def sees_as_housemate(self, entry: Entry) -> bool:
        view = entry.view
        return entry.owner_id != self.person.id and view.retrieval != "off" and self.covers(view)

    def find(self, tx: Transaction, short_id: str, *, or_shared: bool = False) -> Memory:
        # A range, because LIKE would scan the table.
        starts = col(Memory.id).between(short_id, f"{short_id}g")
        for memory in tx.all(Memory, starts) if len(short_id) >= wire.ID_LENGTH else ():
            common = or_shared and memory.shared and memory.retrieval != "off"
            open_to_them = common or memory.owner_id == self.person.id
            if open_to_them and memory.status == "ACCEPTED" and self.covers(memory):
                return memory
        raise Declined("chat.not_found")

    def reads_housemates_words(self, tx: Transaction) -> None:
        """Taint the conversation, in the transaction that returns a housemate's words."""
        if self.run:
            conversations.taint(tx, self.run, wire.HOUSEMATE)
