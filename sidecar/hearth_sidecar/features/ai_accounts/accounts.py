"""People's own API keys: storing, lending and erasing them."""

from urllib.parse import urlsplit

from hearth.wire.i18n import say
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.people import directory
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.features.connectors import connections, vault
from hearth_sidecar.features.connectors.tables import FormLink
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE

from .tables import AiAccount

_IN_A_LINK = "ai:"  # then the site, where a connector's link has an id, which holds no colon


def of(tx: Transaction, person_id: str) -> AiAccount | None:
    return tx.first(AiAccount, AiAccount.owner_id == person_id)


def budget_owners(person_id: str, account: AiAccount | None) -> tuple[str, ...]:
    """Whose caps bound a person's runs. The house's bound only what the house pays for."""
    return (person_id,) if account else (person_id, HOUSE)


def lend(tx: Transaction, account_id: str) -> str:
    return vault.load(tx, tx.get(AiAccount, account_id))["key"]


def mint_link(tx: Transaction, person: Person, site: str) -> str:
    return connections.mint_link(tx, person.id, _IN_A_LINK + site)


def link_by_token(tx: Transaction, token: str) -> FormLink | None:
    link = connections.live_link(tx, token)
    if link is None or not link.connector_id.startswith(_IN_A_LINK):
        return None
    return link if tx.get(Person, link.person_id).role != "child" else None


def site_of(link: FormLink) -> str:
    return link.connector_id.removeprefix(_IN_A_LINK)


def title(person: Person, site: str) -> str:
    return say(person.language, "ai.title", site=urlsplit(site).netloc)


def establish(tx: Transaction, link: FormLink, key: str) -> None:
    """Store a key, in place of the person's last."""
    owner, site = tx.get(Person, link.person_id), site_of(link)
    if account := of(tx, owner.id):
        account.revision, account.site, account.told_at = account.revision + 1, site, 0
    else:
        account = tx.add(AiAccount(owner_id=owner.id, site=site))
    vault.store(tx, account, {"key": key})
    tx.db.delete(link)
    _changed(tx, "ai_account.connected", account, "link")
    directory.notify(tx, owner, "ai.connected", site=urlsplit(site).netloc)


def disconnect(tx: Transaction, person_id: str, channel: str) -> None:
    if account := of(tx, person_id):
        vault.erase(tx, account)
        _changed(tx, "ai_account.disconnected", account, channel)
        tx.db.delete(account)


def _changed(tx: Transaction, event: str, account: AiAccount, channel: str) -> None:
    chain.record(tx, event, person_id=account.owner_id, channel=channel, subject=account.site)
    tx.invalidate_snapshots()
