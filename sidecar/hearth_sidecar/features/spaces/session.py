"""What one run can do in its space."""

import posixpath
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from hearth.wire import spaces as wire
from hearth.wire.spaces import SpaceAnswer, SpaceFile

from . import artifacts, engine, frozen, inert, inside
from .commands import JOB_SECONDS, Command
from .container import SCRATCH, Container
from .errors import SpaceError, size_words
from .folders import Folders
from .pool import Pool

_JOBS_AT_ONCE = 4
_JOBS_REMEMBERED = 20

Result = TypeVar("Result")


@dataclass(frozen=True)
class Session:
    pool: Pool
    space: Folders
    jobs: dict[str, Command]  # this space's
    person_id: str
    conversation_id: str
    timezone: str

    def run(self, request: wire.RunCommand) -> SpaceAnswer:
        if request.background:
            return self._start_job(request.command)
        command = self._command(request.command, min(request.seconds, wire.LONGEST_COMMAND_SECONDS))
        command.finish()
        return SpaceAnswer(text=command.report())

    def job(self, request: wire.JobRef) -> SpaceAnswer:
        job = self.jobs.get(request.job)
        if job is None:
            raise SpaceError(f"There is no such job. Known: {', '.join(self.jobs) or 'none'}.")
        if request.stop:
            job.stop()
        job.done.wait(min(request.seconds, wire.LONGEST_COMMAND_SECONDS))
        return SpaceAnswer(text=job.report())

    def read(self, request: wire.ReadText) -> SpaceAnswer:
        path = self._absolute(request.path)
        if request.search:
            return SpaceAnswer(text=self._in(lambda it: inside.search(it, path, request.search)))
        return SpaceAnswer(text=self._in(lambda it: inside.read(it, path, request.offset)))

    def fetch(self, request: wire.PathRef) -> SpaceAnswer:
        path = self._absolute(request.path)
        return SpaceAnswer(file=SpaceFile.of(posixpath.basename(path), self._bytes(path)))

    def write(self, request: wire.WriteFile) -> SpaceAnswer:
        return self._write(self._absolute(request.file.name), request.file.data)

    def edit(self, request: wire.EditText) -> SpaceAnswer:
        path, change = self._absolute(request.path), (request.old, request.new, request.everywhere)
        if posixpath.dirname(path) != wire.ARTIFACTS:
            return self._write(path, inside.edited(self._bytes(path), *change))
        name = artifacts.find(self.space, posixpath.basename(path))
        return self._keep(name, inside.edited(artifacts.revision(self.space, name)[1], *change))

    def publish(self, request: wire.Publish) -> SpaceAnswer:
        name = request.name.removeprefix(f"{wire.ARTIFACTS}/")
        if request.remove:
            artifacts.remove(self.space, artifacts.find(self.space, name))
            return SpaceAnswer(text="Removed, with its revisions.")
        if not request.path:
            return self._deliverable(artifacts.find(self.space, name), request.revision)
        path = self._absolute(request.path)
        name, data = artifacts.name_for(name, path), self._bytes(path)
        if name.lower().endswith(inert.PAGES):
            folder = posixpath.dirname(path)
            data = inert.with_pictures(
                data, lambda beside: self._bytes(posixpath.join(folder, beside)), wire.FILE_BYTES
            )
        return self._keep(name, data)

    def freeze(self, request: wire.Freeze) -> SpaceAnswer:
        if len(request.paths) > frozen.MAX_FILES:
            raise SpaceError(f"At most {frozen.MAX_FILES} files. Put more in one archive.")
        files: dict[str, bytes] = {}
        for path in dict.fromkeys(map(self._absolute, request.paths)):
            name, data = path.removeprefix(f"{wire.WORKSPACE}/"), self._bytes(path)
            name = posixpath.basename(name) if name == path else name
            if path.startswith(f"{wire.ARTIFACTS}/"):  # as it was delivered
                name, data = inert.made_inert(name, data)
            if name in files:
                raise SpaceError(f"Two of the files are called {name}.")
            files[name] = data
            if sum(map(len, files.values())) > wire.FILE_BYTES:
                raise SpaceError(f"Together the files are over {size_words(wire.FILE_BYTES)}.")
        return SpaceAnswer(labels=tuple(frozen.freeze(self.space, *one) for one in files.items()))

    def _start_job(self, line: str) -> SpaceAnswer:
        over = [job.id for job in list(self.jobs.values()) if job.done.is_set()]
        if len(self.jobs) - len(over) >= _JOBS_AT_ONCE:
            raise SpaceError(f"{_JOBS_AT_ONCE} jobs are running already. Stop one first.")
        for job_id in over[:-_JOBS_REMEMBERED]:
            self.jobs.pop(job_id, None)
        job = self._command(line, JOB_SECONDS, background=True)
        self.jobs[job.id] = job
        threading.Thread(target=job.finish, name="space-job", daemon=True).start()
        return SpaceAnswer(
            text=f"Started job {job.id}. Nobody is told when it ends: use space_job."
        )

    def _command(self, line: str, seconds: int, background: bool = False) -> Command:
        environment = {"SCRATCH": self._scratch, "TMPDIR": self._scratch, "TZ": self.timezone}
        return self._in(lambda it: Command(it, line, environment, seconds, background))

    def _write(self, path: str, data: bytes) -> SpaceAnswer:
        self._in(lambda it: inside.write(it, path, data))
        return SpaceAnswer(text=f"Wrote {size_words(len(data))} to {path}.")

    def _keep(self, name: str, data: bytes) -> SpaceAnswer:
        if not data:
            raise SpaceError("The file is empty.")
        most_bytes = self._in(lambda it: it.settings.workspace_bytes)
        return self._deliverable(name, artifacts.keep(self.space, name, data, most_bytes))

    def _deliverable(self, name: str, wanted: int) -> SpaceAnswer:
        number, data = artifacts.revision(self.space, name, wanted)
        text = f"{wire.ARTIFACTS}/{name}, revision {number}"
        return SpaceAnswer(
            text=text, file=SpaceFile.of(*inert.made_inert(name, data)), revision=number
        )

    def _bytes(self, path: str) -> bytes:
        return self._in(lambda it: inside.fetch(it, path))

    def _in(self, work: Callable[[Container], Result]) -> Result:
        """Act in the container. Docker fails before anything runs, so a lost one is replaced."""
        try:
            return work(self.pool.container(self.space, self.person_id))
        except engine.FAILURES:
            return work(self.pool.container(self.space, self.person_id))

    def _absolute(self, path: str) -> str:
        return inside.absolute(path, self._scratch)

    @property
    def _scratch(self) -> str:
        return f"{SCRATCH}/{self.conversation_id}"
