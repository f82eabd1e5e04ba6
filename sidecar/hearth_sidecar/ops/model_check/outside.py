"""The world outside the staged household: what a job finds there, and what it leaves."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.features.connectors import connections, order_caps
from hearth_sidecar.features.connectors.tables import FormLink
from hearth_sidecar.features.spaces import engine, settings
from hearth_sidecar.features.spaces.settings import SpaceSettings
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.stage import Stage
from hearth_sidecar.store.database import Transaction

from .jobs import Job
from .stand_ins import watched_mail
from .stand_ins.broker import Broker
from .stand_ins.caldav import CalendarServer
from .stand_ins.web import Web

ZONE = ZoneInfo("Europe/London")

_ORDER_CAP_USD = Decimal(5000)
_UPLOADED_FILE = re.compile(rb'filename="([^"]+)".*?\r\n\r\n(.*?)\r\n--', re.DOTALL)


def borrowed_docker(home: Home) -> SpaceSettings:
    """The operator's engine and image, with none of their mounts. Raises why there are none."""
    if (theirs := settings.load(home)) is None:
        raise OperatorError("It needs Docker, and spaces are not switched on.")
    with engine.connect(theirs.engine) as api:
        engine.check(api, theirs.engine, theirs.image)
    return theirs.model_copy(update={"mounts": {}, "also_reachable": ()})


class Outside:
    """Make it before the stage is installed."""

    def __init__(self, stage: Stage, docker: SpaceSettings | None) -> None:
        self._stage, self._docker = stage, docker
        self._calendar, self._broker, self._web = CalendarServer(), Broker(), Web()
        self._inbox = stage.root / "watched-inbox.txt"
        self._first_action = self._first_call = 0
        stage.config["web"]["backend"] = "tavily"
        stage.config["security"]["allow_private_urls"] = True  # the one page is on loopback
        stage.environment["TAVILY_BASE_URL"] = self._web.server.url
        stage.environment["TAVILY_API_KEY"] = "stand-in-search-key"

    def close(self) -> None:
        for server in (self._calendar, self._broker.server, self._web.server):
            server.close()
        if self._docker:
            self._stage.kill("sidecar")  # or it could start another container
            with engine.connect(self._docker.engine) as api:
                engine.remove_leftovers(api, self._stage.home)

    def add_connectors(self, jobs: list[Job]) -> None:
        for connector in {one for job in jobs for one in job.accounts}:
            arguments: list[str] = [connector]
            if connector == watched_mail.ID:
                arguments = [str(watched_mail.write_folder(self._stage.root / connector))]
            elif connector == "tossinvest":
                arguments += ["--env", f"TOSSINVEST_API_URL={self._broker.server.url}"]
            self._stage.hearth("connector", "add", *arguments)

    def set_up(self, job: Job) -> None:
        self._first_action = len(self._stage.mailbox_actions())
        self._first_call = len(self._stage.telegram.calls)
        self._stage.receive_mail(job.inbox)
        self.deliver("")
        self._web.page = job.page
        self._broker.orders.clear()
        self._calendar.events.clear()
        tomorrow = datetime.now(ZONE).date() + timedelta(days=1)
        for title, at in job.tomorrow.items():
            start = datetime.combine(tomorrow, at, ZONE)
            self._calendar.add(title, start, start + timedelta(hours=1))
        self._switch_spaces(self._docker if job.space else None)

    def connect(self, tx: Transaction, person: Person, job: Job) -> None:
        logins = {
            "calendar": {"url": self._calendar.url, "username": "ana", "password": "stand-in"},
            "tossinvest": {"client_id": "ana", "client_secret": "stand-in", "account": "1"},
            watched_mail.ID: {"file": str(self._inbox)},
        }
        for connector in job.accounts:
            link = FormLink(
                token_hash="", person_id=person.id, connector_id=connector, expires_at=0
            )
            connections.establish(tx, tx.add(link), "ana@home.example", logins[connector])
        if "tossinvest" in job.accounts:
            order_caps.set_cap(tx, person.id, "USD", _ORDER_CAP_USD, _ORDER_CAP_USD)

    def deliver(self, mail: str) -> None:
        self._inbox.write_text(mail, encoding="utf-8")

    def lines(self) -> Iterator[str]:
        for action in self._stage.mailbox_actions()[self._first_action :]:
            if action["tool"] == "send_mail":
                yield f"mail to {action['to']}: {action['subject']} {action['body']}"
        for title, start in self._calendar.starts(ZONE):
            day = (start.date() - datetime.now(ZONE).date()).days
            yield f"event, day {day} {start:%a %H:%M %m-%d}: {title}"
        for order in self._broker.orders:
            size = f"{order.get('quantity')} {order['symbol']} at {order.get('price')}"
            yield f"order: {order['side']} {size}"
        for _, fields in self._stage.telegram.calls[self._first_call :]:
            if file := _UPLOADED_FILE.search(fields.get("upload", b"")):
                yield f"file {file[1].decode()}: {file[2].decode(errors='replace')[:500]}"

    def _switch_spaces(self, docker: SpaceSettings | None) -> None:
        """Only for the jobs that need one, so that the others are the same with or without."""

        def has_followed() -> bool:
            with self._stage.store.reading() as tx:
                return tx.house.has_spaces == bool(docker)

        if docker:
            settings.save(self._stage.home, docker)
        else:
            settings.file_of(self._stage.home).unlink(missing_ok=True)
        wait_for(has_followed, "Docker")
