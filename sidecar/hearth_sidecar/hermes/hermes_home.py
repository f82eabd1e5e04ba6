"""One Hermes home, seen from outside Hermes's process."""

import fcntl
import io
import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dotenv import dotenv_values, set_key
from pydantic import BaseModel, ValidationError

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import read_text, write_private
from hearth_sidecar.base.home import Settings
from hearth_sidecar.base.yaml_file import YamlFile

ORIGIN_FILE = "hearth-origin.json"

_SCRIPT = Path(__file__).with_name("inside_hermes.py")
_MAX_SCRIPT_SECONDS = 300


def find_command() -> str:
    if command := shutil.which("hermes"):
        return str(Path(command).absolute())
    raise OperatorError("There is no `hermes` on PATH. Install Hermes Agent first.")


def is_on(value: Any) -> bool:
    return str(value).strip().lower() in ("1", "true", "yes", "on")


class Origin(BaseModel):
    """What a separate home stands in for. A stored format."""

    profile: Path
    moved: bool  # whether that profile existed


@dataclass(frozen=True)
class HermesHome:
    path: Path
    command: str
    planned: Origin | None = field(default=None, compare=False)  # of a separate home yet to come

    @classmethod
    def of(cls, settings: Settings) -> "HermesHome":
        return cls(Path(settings.hermes_home).expanduser(), settings.hermes_command)

    @property
    def profile(self) -> str | None:
        return self.path.name if self.path.parent.name == "profiles" else None

    @property
    def root(self) -> "HermesHome":
        """The home of the default profile."""
        return HermesHome(self.path.parent.parent, self.command) if self.profile else self

    @property
    def origin(self) -> Origin | None:
        file = self.path / ORIGIN_FILE
        if self.planned or self.profile or not file.exists():
            return self.planned
        try:
            return Origin.model_validate_json(read_text(file))
        except ValidationError:
            raise OperatorError(f"{file} is damaged. Delete it.") from None

    @property
    def operators(self) -> "HermesHome | None":
        """The home of the operator's own agent, if the household lives beside one."""
        if origin := self.origin:
            return HermesHome(origin.profile, self.command).root
        return self.root if self.profile else None

    def profiles(self) -> list[str]:
        homes = (HermesHome(path, self.command) for path in self.path.glob("profiles/[!.]*/"))
        return sorted(one.path.name for one in homes if one.is_set_up() or one.env_file.exists())

    def profiles_have_gateways(self) -> bool:
        """Whether this Hermes leaves each profile to a gateway of its own."""
        return bool(self.root.call("profiles_have_gateways"))

    def profiles_being_served(self) -> list[str]:
        state = self._json(self.path / "gateway_state.json") if self.gateway_is_running() else {}
        return list(state.get("served_profiles") or ())

    @property
    def env_file(self) -> Path:
        return self.path / ".env"

    def config(self) -> YamlFile:
        return YamlFile(self.path / "config.yaml")

    def env(self) -> dict[str, str]:
        text = read_text(self.env_file) if self.env_file.exists() else ""
        values = dotenv_values(stream=io.StringIO(text))
        return {name: value.strip() for name, value in values.items() if value}

    def add_variables(self, values: dict[str, str]) -> None:
        file = self.env_file.resolve()
        write_private(file, read_text(file) if file.exists() else "")  # dotenv reads only UTF-8
        for name, value in values.items():
            plain = re.fullmatch(r"[\w:./@+=-]+", value)
            set_key(file, name, value, quote_mode="never" if plain else "always")

    def auth_store(self) -> dict[str, Any]:
        return dict(self._json(self.path / "auth.json"))

    def active_jobs(self) -> dict[str, str]:
        """The names of the cron jobs that will fire, by id."""
        stored = self._json(self.path / "cron" / "jobs.json")
        jobs = stored.get("jobs", []) if isinstance(stored, dict) else stored
        return {job["id"]: job.get("name") or job["id"] for job in jobs if job.get("enabled", True)}

    def paired(self) -> dict[str, str]:
        """The names under which senders were paired, by account."""
        return {
            f"{file.name.removesuffix('-approved.json')}:{sender}": entry.get("user_name", "")
            for folder in ("pairing", "platforms/pairing")
            for file in (self.path / folder).glob("*-approved.json")
            for sender, entry in self._json(file).items()
        }

    def is_set_up(self) -> bool:
        return (self.path / "config.yaml").exists() or self.is_in_use()

    def is_in_use(self) -> bool:
        traces = ("state.db", "memories/*.md", "cron/jobs.json")
        return any(any(self.path.glob(trace)) for trace in traces)

    def gateway_is_running(self) -> bool:
        try:
            with (self.path / "gateway.lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def command_line(self, *arguments: str) -> list[str]:
        # Outside a named profile, `hermes profile use` outranks HERMES_HOME.
        switchable = (self.path / "active_profile").exists() or self.path.name == ".hermes"
        return [self.command, *(("--profile", "default") if switchable else ()), *arguments]

    def environment(self) -> dict[str, str]:
        return os.environ | {"HERMES_HOME": str(self.path)}

    def run(self, *arguments: str) -> str:
        return self._output(self.command_line(*arguments), f"`hermes {arguments[0]}` failed")

    def call(self, name: str, **arguments: Any) -> Any:
        """Run one function of inside_hermes.py in Hermes's own Python."""
        return self.ask_script(_SCRIPT, name, **arguments)

    errand = call  # its name in 0.1.0

    def ask_script(self, script: Path, name: str, **arguments: Any) -> Any:
        """Run `script NAME JSON` in Hermes's own Python. Its last line is the answer, as JSON."""
        command = self.script_command(script, name, json.dumps(arguments))
        output = self._output(command, f"Hermes could not {name.replace('_', ' ')}")
        return json.loads(output.splitlines()[-1])

    def script_command(self, script: Path, *arguments: str) -> list[str]:
        """The command that runs a script with Hermes's modules, given `environment()`."""
        if python := self._environments_python():
            return [str(python), "-P", str(script), *arguments]
        *start, code = self._runtime_command()
        code += f"\nimport runpy; runpy.run_path({str(script)!r}, run_name='__main__')"
        return [*start, code, *arguments]

    def _output(self, command: list[str], failure: str) -> str:
        try:
            done = subprocess.run(
                command,
                env=self.environment(),
                cwd=self.path,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_MAX_SCRIPT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise OperatorError(f"{failure}: {error}") from None
        if done.returncode:
            lines = (done.stderr.strip() or done.stdout.strip() or "no message").splitlines()
            raise OperatorError(f"{failure}: {lines[-1]}")
        return done.stdout

    def python(self) -> Path:
        return self._environments_python() or Path(self._runtime_command()[0])

    def _environments_python(self) -> Path | None:
        found = shutil.which(self.command)
        if found is None:
            raise OperatorError(f"{self.command} is gone. Run `hearth install` again.")
        launcher = Path(found).resolve()
        # `hermes` is a Python script, or a wrapper that names a program of Hermes's environment.
        with launcher.open(errors="replace") as file:
            head = file.read(2000)
        if "hermes_cli" in head and (shebang := re.match(r"#!(/\S*/python[\d.]*)\s", head)):
            return Path(shebang[1])
        for folder in map(Path, re.findall(r"""["' ](/[^"'\n]*?/bin)/(?:hermes|python)""", head)):
            if (folder / "python").exists() and (folder / "hermes").exists():
                return folder / "python"
        return None

    def _runtime_command(self) -> list[str]:
        """How the launcher of an install from git starts its bare Python and picks libraries.

        It insists on running a module, so it is given one that does nothing."""
        question = [self.command, "--print-runtime-command", "--module", "__future__"]
        with suppress(OperatorError, ValueError):
            match json.loads(self._output(question, "")):
                case [*_, "-c", str()] as command:
                    return list(command)
        raise OperatorError(
            f"Cannot tell which Python runs {self.command}. "
            "Put the `bin` folder of Hermes's own environment first on PATH, and install again."
        )

    @staticmethod
    def _json(file: Path) -> Any:
        try:
            return json.loads(read_text(file), strict=False) if file.exists() else {}
        except ValueError as error:
            raise OperatorError(f"{file} is not valid JSON: {error}") from None
