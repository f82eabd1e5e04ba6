"""The sites at which a person is signed in, and which of them a conversation may use."""

from sqlalchemy.orm import defer
from sqlmodel import select

from hearth.wire.browser import is_on_site
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.runs import conversations
from hearth_sidecar.core.runs.tables import Conversation
from hearth_sidecar.store.database import Transaction

from .tables import BrowserLogin

_FACT = "login"


def of(tx: Transaction, person_id: str) -> dict[str, BrowserLogin]:
    """By site. Each one's state, which may be large, is loaded only when it is read."""
    query = select(BrowserLogin).filter_by(owner_id=person_id)
    rows = tx.db.exec(query.options(defer(BrowserLogin.state)))  # type: ignore[arg-type]
    return {tx.unseal(row, "site"): row for row in rows}


def locked(tx: Transaction, person_id: str, conversation: Conversation) -> tuple[str, ...]:
    """The sites that nobody has approved for this conversation."""
    approved = conversations.facts(tx, conversation, _FACT)[_FACT]
    held = of(tx, person_id).items()
    return tuple(site for site, row in held if tx.fingerprint(person_id, row.id) not in approved)


def unlock(tx: Transaction, person_id: str, conversation: Conversation, host: str) -> None:
    rows = (row.id for site, row in of(tx, person_id).items() if is_on_site(host, site))
    conversations.note(tx, conversation, person_id, _FACT, rows)


def add(tx: Transaction, person_id: str, site: str) -> BrowserLogin:
    row = BrowserLogin(owner_id=person_id)
    tx.seal(row, "site", site)
    _changed(tx, "browser.signed_in", row)
    return tx.add(row)


def forget(tx: Transaction, row: BrowserLogin) -> None:
    _changed(tx, "browser.forgotten", row)
    tx.db.delete(row)
    tx.after_release["erase"] = tx.store.erase_leftovers


def _changed(tx: Transaction, event: str, row: BrowserLogin) -> None:
    chain.record(tx, event, person_id=row.owner_id, subject=row.id)
    tx.invalidate_snapshots()
