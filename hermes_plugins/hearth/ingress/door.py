"""The gateway side of the plugin. It comes to life when Hermes first hands us its gateway."""

import asyncio
import logging
import threading
from typing import Any

from ..approvals.runner import Runner
from ..chat.messages import Outgoing
from ..hermes import files, telegram, transcripts
from ..hermes.gateway import Gateway, Inject, runner_of
from ..hermes.session import account_of
from ..identity.roster import Roster
from ..identity.run import Run
from ..identity.turns import Turns
from ..identity.typed import TypedWords
from ..sidecar import Sidecar
from ..wire import DOORBELL_ROUTE
from ..wire.base import Declined
from ..wire.people import Address
from ..wire.spaces import SpaceFile
from . import progress
from .background import Background
from .idle import IdleReset
from .intake import Intake
from .outbox_worker import OutboxWorker

log = logging.getLogger(__name__)

_LISTEN_AGAIN_SECONDS = 0.5
_POST_SECONDS = 10


class _Open:
    """The parts that need the gateway, running on its loop."""

    def __init__(self, gateway: Gateway, intake: Intake, outbox: OutboxWorker) -> None:
        self.gateway, self.intake, self.outbox = gateway, intake, outbox
        self.idle_reset = IdleReset(gateway)
        self.background = Background(gateway.loop)
        self.background.start(self._keep_listening())
        self.background.start(outbox.answer_rings())
        outbox.ring()

    async def _keep_listening(self) -> None:
        intake = self.intake
        while True:
            try:
                self.gateway.listen(intake.takes_while_busy, intake.takes, intake.tap)
            except Exception:
                log.exception("Hearth could not listen to an adapter")
            await asyncio.sleep(_LISTEN_AGAIN_SECONDS)


class Door:
    def __init__(
        self,
        sidecar: Sidecar,
        roster: Roster,
        typed: TypedWords,
        runner: Runner,
        turns: Turns,
        inject: Inject | None = None,
    ) -> None:
        self._inject = inject
        self._turns = turns
        self._sidecar = sidecar
        self._roster = roster
        self._typed = typed
        self._runner = runner
        self._open: _Open | None = None
        self._opening = threading.Lock()

    def admits(self, event: Any, hermes_gateway: Any) -> bool:
        """Whether Hermes may have this message. Never waits, as it runs on the event loop."""
        opened, source = self._opened(hermes_gateway), event.source
        account = account_of(source.platform.value, source.user_id)
        if account == f"webhook:{DOORBELL_ROUTE}":
            opened.outbox.ring()
            return False
        if self._roster.get(account) and opened.idle_reset.holds(event):
            return False
        return opened.intake.admits(event)

    def telegram_connects(self, _application: Any, adapter: Any) -> None:
        """Newer Hermes calls this before it polls, so even the first update comes to us."""
        if runner := runner_of(adapter):
            telegram.listen(
                adapter,
                lambda inbound: self._opened(runner).intake.takes(inbound),
                lambda inbound: self._opened(runner).intake.tap(inbound),
            )

    def post(self, to: Address, message: Outgoing) -> None:
        """Send from a turn's thread."""
        gateway = self._gateway()
        sending = asyncio.run_coroutine_threadsafe(gateway.send(to, message), gateway.loop)
        sending.result(_POST_SECONDS)

    def user_texts(self, session_id: str) -> list[str]:
        return self._open.gateway.user_texts(session_id) if self._open else []

    def exchanges(self, session_id: str) -> list[transcripts.Exchange]:
        return transcripts.exchanges(self._gateway().runner, session_id)

    def post_file(self, to: Address, file: SpaceFile, caption: str) -> None:
        gateway = self._gateway()
        upload = files.upload(gateway, to, file.name, file.data, caption)
        asyncio.run_coroutine_threadsafe(upload, gateway.loop).result(files.UPLOAD_SECONDS)

    def show_progress(self, run: Run) -> None:
        if self._open:
            self._open.background.start(progress.show(self._open.gateway, run))

    def _gateway(self) -> Gateway:
        if self._open is None:  # as in a terminal
            raise Declined("chat.use_chat")
        return self._open.gateway

    def _opened(self, hermes_gateway: Any) -> _Open:
        with self._opening:
            if self._open is None or self._open.gateway.runner is not hermes_gateway:
                self._open = self._open_for(hermes_gateway)
            return self._open

    def _open_for(self, hermes_gateway: Any) -> _Open:
        gateway = Gateway(hermes_gateway, self._inject)
        outbox = OutboxWorker(gateway, self._sidecar, self._roster, self._runner, self._turns)
        intake = Intake(gateway, self._sidecar, self._roster, self._typed, outbox)
        return _Open(gateway, intake, outbox)
