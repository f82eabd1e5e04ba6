"""Keeping access tokens fresh. A refresh token may work only once, so its successor is saved."""

import asyncio
from collections import defaultdict

from hearth_sidecar.store.database import Store, Transaction

from . import clients, vault
from .tables import Connection
from .tokens import ClientRejected, SignIn, SignInEnded


class AccessTokens:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._unsaved: dict[tuple[str, int], SignIn] = {}  # by connection and revision

    async def current(self, connection_id: str, rejected: str = "") -> str:
        """A token that should work, and is not the `rejected` one."""
        # A caller who gives up must not take the new refresh token with them.
        return await asyncio.shield(self._current(connection_id, rejected))

    async def _current(self, connection_id: str, rejected: str) -> str:
        async with self._locks[connection_id]:
            revision, sign_in = await self._store.run(lambda tx: _load(tx, connection_id))
            key = connection_id, revision
            if key in self._unsaved:
                sign_in = self._unsaved[key].model_copy(update={"client": sign_in.client})
            if sign_in.is_due or sign_in.access_token == rejected:
                try:
                    sign_in = self._unsaved[key] = await sign_in.renewed()
                except ClientRejected:
                    if sign_in.client.provider:
                        raise
                    raise SignInEnded from None  # a new sign-in registers a new client
            if key in self._unsaved:  # it stays there while the store cannot be written
                await self._store.run(lambda tx: _save(tx, connection_id, revision, sign_in))
                del self._unsaved[key]
            return sign_in.access_token


def _load(tx: Transaction, connection_id: str) -> tuple[int, SignIn]:
    connection = tx.db.get(Connection, connection_id)
    values = vault.load_if_readable(tx, connection) if connection else None
    sign_in = SignIn.among(values or {})
    if connection is None or sign_in is None:
        raise SignInEnded
    if provider := sign_in.client.provider:
        client = clients.load(tx, provider)
        if client is None or client.id != sign_in.client.id:
            raise SignInEnded
        with_secret = sign_in.client.model_copy(update={"secret": client.secret})
        sign_in = sign_in.model_copy(update={"client": with_secret})
    return connection.revision, sign_in


def _save(tx: Transaction, connection_id: str, revision: int, sign_in: SignIn) -> None:
    """The revision stays, so open cards and grants do too."""
    connection = tx.db.get(Connection, connection_id)
    if connection and connection.revision == revision:
        vault.store(tx, connection, vault.load(tx, connection) | sign_in.as_values)
