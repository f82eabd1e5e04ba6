"""One running Chromium. Its container has no network, and nothing that it writes reaches a disk."""

import os
import select
import socket
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

from docker import APIClient
from docker.types import Mount

from hearth.wire.people import PersonView
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home
from hearth_sidecar.features.spaces import engine, folders, relay
from hearth_sidecar.features.spaces.proxy import socket_in
from hearth_sidecar.features.spaces.settings import MEGABYTE

from . import inside
from .proxy import SiteProxy
from .settings import BrowserSettings

LABEL = "hearth.browser"

_DOOR = "/run/hearth"
_START_SECONDS = 40
_MAX_THREADS = 1024


def doors(home: Home) -> Path:
    """Where each running browser has its sockets."""
    return home.path / "browsers"


class Container:
    def __init__(self, home: Home, settings: BrowserSettings, person: PersonView) -> None:
        self.settings = settings
        door = doors(home) / uuid.uuid4().hex
        try:
            with ExitStack() as started:
                api = started.enter_context(engine.connect(settings.engine))
                engine.check(api, settings.engine, settings.image)
                started.callback(folders.erase, door)
                self.proxy = started.enter_context(SiteProxy(door, settings.also_reachable))
                self._listener = started.enter_context(_furnish(door))
                created = _create(api, settings, door, person)
                started.callback(_remove, api, created)
                # Its first process ends with this stream, so no browser outlives the sidecar.
                attach = f"/containers/{created}/attach?stdin=1&stdout=1&stream=1"
                self._lifeline = started.enter_context(engine.open_stream(settings.engine, attach))
                api.start(created)
                self._wait_for_chromium()
                self._stopping = started.pop_all()
        except engine.FAILURES as error:
            reason = getattr(error, "explanation", None) or error
            raise OperatorError(f"Docker could not start a browser: {reason}") from None

    @property
    def has_ended(self) -> bool:
        return _is_readable([self._lifeline], 0)

    def devtools(self) -> socket.socket:
        """A new connection to Chromium's debugging port."""
        self._wait_for_chromium()
        return self._listener.accept()[0]

    def end(self) -> None:
        self.proxy.allow_only(())
        self._stopping.close()

    def _wait_for_chromium(self) -> None:
        if not _is_readable([self._listener, self._lifeline], _START_SECONDS) or self.has_ended:
            raise OperatorError(f"Chromium does not run in {self.settings.image}.")


def try_out(home: Home, settings: BrowserSettings) -> None:
    Container(home, settings, PersonView(id="trial", name="", role="member")).end()


def running(settings: BrowserSettings) -> set[str]:
    """The ids of the people whose browser runs."""
    return engine.labels_of_running(settings.engine, LABEL)


def _is_readable(sockets: list[socket.socket], seconds: float) -> bool:
    waiting = select.poll()
    for one in sockets:
        if one.fileno() < 0:
            return True
        waiting.register(one, select.POLLIN)
    return bool(waiting.poll(1000 * seconds))


def _furnish(door: Path) -> socket.socket:
    """Put the container's scripts in its folder, and listen there for its debugging port."""
    for script in (Path(inside.__file__), Path(relay.__file__)):
        (door / script.name).write_bytes(script.read_bytes())
        folders.hand_over(door / script.name)
    with socket_in(door, "devtools.sock") as path:
        listener = socket.create_server(path, family=socket.AF_UNIX)
    listener.settimeout(_START_SECONDS)
    return listener


def _create(api: APIClient, settings: BrowserSettings, door: Path, person: PersonView) -> str:
    memory = settings.memory_mb * MEGABYTE
    host = api.create_host_config(
        **engine.confinement(memory),
        nano_cpus=int(min(settings.cpus, os.cpu_count() or 1) * 1e9),
        pids_limit=_MAX_THREADS,
        tmpfs={"/tmp": f"size={memory // 2},mode=1777,nosuid,nodev"},
        mounts=[Mount(_DOOR, str(door), type="bind", read_only=True)],
    )
    created = api.create_container(
        settings.image,
        entrypoint=["python3", "-I", f"{_DOOR}/inside.py"],
        stdin_open=True,
        user="{}:{}".format(*folders.owner()),
        environment={
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "LANGUAGE": person.language,
            "TZ": person.timezone,
        },
        hostname="browser",
        healthcheck={"test": ["NONE"]},
        labels={LABEL: person.id},
        use_config_proxy=False,
        host_config=host,
    )
    return str(created["Id"])


def _remove(api: APIClient, container_id: str) -> None:
    with suppress(*engine.FAILURES):  # it removes itself once its input is closed
        api.remove_container(container_id, force=True, v=True)
