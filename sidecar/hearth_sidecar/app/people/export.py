"""All that a person takes along: their memories, their contacts and their other records."""

from collections.abc import Iterator

from hearth.wire import export as wire
from hearth.wire.base import Declined, Done, Speaker
from hearth.wire.i18n import say
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.features.contacts import import_export as contacts
from hearth_sidecar.features.memory import import_export as memories
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.sealed import Unreadable
from hearth_sidecar.store.tool_registry import Toolbox

from .records import SECTIONS, Section

tools = Toolbox()


@tools.serve(wire.EXPORT_RECORDS)
def export_records(tx: Transaction, request: Speaker) -> Done:
    """`ok` says whether there was anything to send."""
    person = directory.speaker(tx, request.account)
    if directory.direct_chat(tx, person) is None:
        raise Declined("answer.no_chat")
    text = tx.aside(("records export", person.id), lambda tx: exported(tx, person))
    vcards = tx.aside(("contacts export", person.id), lambda tx: contacts.exported(tx, person))
    if vcards:
        directory.send_file(tx, person, "hearth-contacts.vcf", vcards, "contact.exported")
        chain.record(tx, "contact.exported", person_id=person.id)
    if text:
        directory.send_file(tx, person, "hearth-records.md", text, "export.caption")
        chain.record(tx, "records.exported", person_id=person.id)
    return Done(ok=bool(vcards or text))


def files_of(tx: Transaction, person: Person) -> dict[str, str]:
    """The text of each of a person's files, by the ending of its name."""
    texts = {
        ".md": memories.exported(tx, person),
        ".vcf": contacts.exported(tx, person),
        "-records.md": exported(tx, person),
    }
    return {ending: text for ending, text in texts.items() if text}


def exported(tx: Transaction, person: Person) -> str:
    """A person's other records as Markdown. Empty for someone with none."""
    sections = [(one.name, found) for one in SECTIONS if (found := [*_records(tx, one, person)])]
    accounts = (account.id for account in directory.accounts(tx, person))
    about = wire.Record(person.name, (person.timezone, *accounts))
    return wire.as_markdown(about, sections, person.language) if sections else ""


def _records(tx: Transaction, section: Section, person: Person) -> Iterator[wire.Record]:
    for row in tx.all(section.table, section.theirs(person.id), order=section.order):
        try:
            record = section.describe(tx, row, person)
        except Unreadable:  # one damaged row must not cost them the rest
            record = wire.Record(say(person.language, "export.damaged"))
        if record:
            yield record
