"""The plugin's requests to read a file. They wait outside any transaction."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from hearth.wire import files as wire
from hearth.wire.base import Tool
from hearth.wire.spaces import SpaceFile
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.projects.access import file_for
from hearth_sidecar.store.database import Store, Transaction

from .held import HeldFiles, reader_in
from .parsing import parse

_MAX_PARSERS = 2
_GONE = wire.FileContent(error="No such file is open in this conversation. Fetch it again.")


class FileService:
    def __init__(self, store: Store, held: HeldFiles) -> None:
        self._store, self._held = store, held
        self._parsers = asyncio.Semaphore(_MAX_PARSERS)

    @property
    def handlers(self) -> dict[Tool[Any, Any], Callable[[Any], Awaitable[Any]]]:
        return {wire.READ_FILE: self.read}

    async def read(self, request: wire.ReadFile) -> wire.FileContent:
        def whose(tx: Transaction) -> tuple[str, str, SpaceFile | None]:
            run = tx.get(Run, request.run_id)
            zone = tx.get(Person, run.person_id).timezone
            return (
                reader_in(run.person_id, run.conversation_id),
                zone,
                file_for(tx, run, request.held),
            )

        reader, zone, of_project = await self._store.read(whose)
        file = request.file or of_project or self._held.get(reader, request.held)
        if file is None:
            return _GONE
        async with self._parsers:
            return await parse(file.data, file.name, request.page, zone=zone, draw=request.draw)
