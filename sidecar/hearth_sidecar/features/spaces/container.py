"""One running container, and the limits that Docker cannot keep for it."""

import logging
import shutil
import socket
import struct
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from docker import APIClient
from docker.errors import APIError
from docker.types import Mount

from hearth.wire.spaces import ARTIFACTS, WORKSPACE

from . import engine, folders
from .errors import SpaceError
from .folders import Folders
from .settings import MEGABYTE, SpaceSettings

log = logging.getLogger(__name__)

SCRATCH = "/scratch"
OUTPUTS = "/outputs"
LOST = "The space's container stopped."
CROWDED = "It started too many processes."

_NOBODY = "65534:65534"
_DISK_RESERVE = 200 * MEGABYTE  # also catches files that were deleted and are held open
_MAX_EXCESS_BYTES = 500 * MEGABYTE  # fallocate can take a whole disk between two looks
_BUSY_LOOK_SECONDS, _IDLE_LOOK_SECONDS = 0.25, 1.0
_FILE_CLOCK_SECONDS = 0.02  # by which a file's times may lag
_MAX_PROGRAMS = 12
_ENVIRONMENT = {
    "HOME": WORKSPACE,
    "USER": "space",
    "LANG": "C.UTF-8",
    "XDG_CACHE_HOME": "/tmp/cache",
    "MPLCONFIGDIR": "/tmp/matplotlib",
    "PYTHONUNBUFFERED": "1",
    "OPENBLAS_NUM_THREADS": "2",  # it would start a thread for each core of the host
}
_PREAMBLE = 'ulimit -c 0 -f "$1"; shift; '


class Container:
    def __init__(
        self,
        api: APIClient,
        settings: SpaceSettings,
        space: Folders,
        read_only: Mapping[str, Path],
    ) -> None:
        self.settings, self.space = settings, space
        self.people: set[str] = set()  # who may have a process in it
        self.ended_because = ""
        self.used_at = time.monotonic()
        self._api = api
        self._programs: set[object] = set()
        self._ended = threading.Event()
        self._ending, self._measuring = threading.Lock(), threading.Lock()
        space.create()
        self._fitted_at, self._free_bytes = time.time(), 0
        self._used_bytes = self._measure()
        self._id = _create(api, settings, space, read_only)
        try:
            # Its first process ends with this stream, so no container outlives the sidecar.
            attach = f"/containers/{self._id}/attach?stdin=1&stream=1"
            self._lifeline = engine.open_stream(settings.engine, attach)
            api.start(self._id)
        except engine.FAILURES:
            self._remove()
            raise
        threading.Thread(target=self._watch, name="space", daemon=True).start()

    @property
    def is_full(self) -> bool:
        return self._used_bytes >= self.settings.workspace_bytes

    @property
    def full_words(self) -> str:
        return f"The workspace is full ({self.settings.workspace_mb} MB). Remove files with rm."

    def has_room_for(self, size: int) -> bool:
        if self._used_bytes + size >= self.settings.workspace_bytes:
            self.look_at_disk()
        return self._used_bytes + size < self.settings.workspace_bytes

    def idle_seconds(self) -> float:
        return 0 if self._programs else time.monotonic() - self.used_at

    def start(
        self, script: str, arguments: Sequence[str], environment: Mapping[str, str], given: bytes
    ) -> Callable[[Callable[[bytes], None]], int | None]:
        """Start a bash script. The function returned feeds on its output and gives its exit code,
        or None if the container ended first."""
        if len(self._programs) >= _MAX_PROGRAMS:
            raise SpaceError("Too many commands are running in this space. Stop a job first.")
        if self.is_full:
            self.look_at_disk()
        blocks = 0 if self.is_full else self.settings.workspace_bytes // 1024 + 1
        command = ["bash", "-c", _PREAMBLE + script, "bash", str(blocks), *arguments]
        self.used_at = time.monotonic()
        try:
            created = self._api.exec_create(
                self._id,
                command,
                stdin=True,
                user="{}:{}".format(*folders.owner()),
                environment=_ENVIRONMENT | dict(environment),
                workdir=WORKSPACE,
            )
        except engine.FAILURES:
            self.end(LOST)
            raise
        try:
            stream = engine.open_stream(self.settings.engine, f"/exec/{created['Id']}/start", "{}")
        except engine.FAILURES:  # it may have begun, so it is not tried again
            self.end(LOST)
            raise SpaceError(LOST) from None
        self._programs.add(stream)

        def finish(take: Callable[[bytes], None]) -> int | None:
            try:
                _exchange(stream, given, take)
                return self._exit_code(created["Id"])
            finally:
                self.used_at = time.monotonic()
                self._programs.discard(stream)

        return finish

    def end(self, because: str) -> None:
        """End the container: the only sure way to end a command that left its process group."""
        with self._ending:
            if not self.ended_because:
                self.ended_because = because
                self._remove()
                self._lifeline.close()
                self._drop_excess()
                self._ended.set()

    def wait_until_gone(self) -> None:
        self._ended.wait(60)

    def look_at_disk(self) -> None:
        with self._measuring:
            now, used, free = time.time(), self._used_bytes, self._free_bytes
            self._used_bytes = self._measure()
            self._free_bytes = shutil.disk_usage(self.space.path).free
            self._fitted_at = self._fitted_at if self.is_full else now
            grew_past_the_limit = self.is_full and self._used_bytes > used
            disk_is_running_out = self._free_bytes < min(free, _DISK_RESERVE)
        if grew_past_the_limit:
            self.end(self.full_words)
        elif disk_is_running_out:
            self.end("The disk of this machine is nearly full. Its operator must free some.")

    def look_at_processes(self, share: float = 0.9) -> None:
        stats: Any = self._api.stats(self._id, stream=False, one_shot=True)
        count = stats.get("pids_stats", {}).get("current", 0)
        if not count or count >= share * self.settings.processes:
            self.end(CROWDED if count else LOST)

    def _measure(self) -> int:
        try:
            return self.space.used_bytes()
        except RecursionError:  # what cannot be measured may be any size
            return 2 * self.settings.workspace_bytes

    def _drop_excess(self) -> None:
        with suppress(OSError, RecursionError):
            excess = self.space.used_bytes() - self.settings.workspace_bytes if self.is_full else 0
            if excess > _MAX_EXCESS_BYTES:
                self.space.drop_newest(self._fitted_at - _FILE_CLOCK_SECONDS, excess)
                self.ended_because += " The largest files that it had just made were removed."

    def _watch(self) -> None:
        took = 0.0
        while True:
            pause = _BUSY_LOOK_SECONDS if self._programs else _IDLE_LOOK_SECONDS
            if self._ended.wait(max(pause, 3 * took)):
                return
            started = time.monotonic()
            try:
                self.look_at_disk()
                took = time.monotonic() - started
                self.look_at_processes()
            except Exception:  # unwatched, it must not run
                self.end(LOST)

    def _exit_code(self, exec_id: str) -> int | None:
        pause = 0.002
        try:
            while not self.ended_because:
                state = self._api.exec_inspect(exec_id)
                if not state["Running"] and state["ExitCode"] is not None:
                    return int(state["ExitCode"])
                time.sleep(pause)
                pause = min(2 * pause, 0.25)
        except engine.FAILURES:
            self.end(LOST)
        self.wait_until_gone()
        return None

    def _remove(self) -> None:
        try:
            self._api.remove_container(self._id, force=True, v=True)
        except engine.FAILURES as error:
            if not (isinstance(error, APIError) and error.is_client_error()):  # gone already
                log.warning("A space's container could not be removed: %s", error)


def _create(
    api: APIClient, settings: SpaceSettings, space: Folders, read_only: Mapping[str, Path]
) -> str:
    writable = {WORKSPACE: space.workspace, SCRATCH: space.scratch}
    mounted = {**read_only, ARTIFACTS: space.artifacts, OUTPUTS: space.outputs, **writable}
    memory = settings.memory_mb * MEGABYTE
    host = api.create_host_config(
        **engine.confinement(memory),
        nano_cpus=int(settings.cpus * 1e9),
        pids_limit=settings.processes,
        tmpfs={"/tmp": f"size={memory // 4},mode=1777,exec,nosuid,nodev"},
        mounts=[
            Mount(inside, str(path), type="bind", read_only=inside not in writable)
            for inside, path in mounted.items()
        ],
    )
    created = api.create_container(
        settings.image,
        entrypoint=["cat"],
        stdin_open=True,
        user=_NOBODY,  # not the commands' user, so that they cannot signal it
        working_dir="/",
        hostname="space",
        healthcheck={"test": ["NONE"]},
        labels={engine.LABEL: str(space.path.parent.parent), "hearth.space": space.id},
        use_config_proxy=False,
        host_config=host,
    )
    return str(created["Id"])


def _exchange(stream: socket.socket, given: bytes, take: Callable[[bytes], None]) -> None:
    with stream, stream.makefile("rb") as frames:
        with suppress(OSError):  # a script may end without reading it all
            stream.sendall(given)
        with suppress(OSError):
            while len(header := frames.read(8)) == 8:
                take(frames.read(struct.unpack(">4xL", header)[0]))
