"""A whole household in a throw-away folder: real Hermes, real Hearth, and the stand-ins."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self
from urllib.parse import urlsplit

from ruamel.yaml import YAML

from hearth_sidecar.base.home import Home
from hearth_sidecar.core.household import open_store
from hearth_sidecar.core.outbox import queue
from hearth_sidecar.ops.install.ports import free_port
from hearth_sidecar.store.database import Store

from . import hermes_env, offline
from .loopback import wait_for
from .model import ScriptedModel
from .phone import Phone
from .telegram import FakeTelegram

READ_INBOX = "mcp__mailbox__read_inbox"
SEND_MAIL = "mcp__mailbox__send_mail"
SAVE_DRAFT = "mcp__mailbox__save_draft"

_HEARTH = (sys.executable, "-m", "hearth_sidecar")
_MAX_COMMAND_SECONDS = 180


class Stage:
    """A throw-away household. Change `config` and `environment`, then `install` and `start`."""

    def __init__(self, root: Path, hermes_command: Path | None = None) -> None:
        self.root = root
        self.hermes_home, self.mailbox = root / "hermes", root / "mailbox"
        self.home = Home(root / "hearth")
        self.hermes_command = hermes_command or hermes_env.fetch()
        self.model, self.telegram = ScriptedModel(), FakeTelegram()
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self.config = self._operator_config()
        self.environment = offline.ENVIRONMENT | {
            "PATH": f"{self.hermes_command.parent}:/usr/bin:/bin",
            "HOME": str(root),
            "LANG": "C.UTF-8",
            "HERMES_HOME": str(self.hermes_home),
            "HEARTH_HOME": str(self.home.path),
            "PYTHONPATH": str(root / "site"),
            "PYTHONUNBUFFERED": "1",
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill(*self.processes)
        self.model.server.close()
        self.telegram.server.close()

    @cached_property
    def store(self) -> Store:
        return open_store(self.home)

    def set_up_hermes(self) -> None:
        """Hermes as its operator had it before Hearth."""
        offline.fill_caches(self.hermes_home)
        model_host = urlsplit(self.config["model"]["base_url"]).hostname
        remote = None if model_host == "127.0.0.1" else model_host
        offline.set_tripwire(self.root / "site", self.root / "outside-hosts.log", remote)
        YAML().dump(self.config, self.hermes_home / "config.yaml")
        (self.hermes_home / ".env").write_text("TELEGRAM_BOT_TOKEN=42:stand-in-token\n")
        self.mailbox.mkdir(exist_ok=True)
        self.receive_mail("The inbox is empty.")

    def add_plugin(self, name: str, module: ModuleType) -> Path:
        """Make a module one of Hermes's plugins, and return its folder."""
        folder = self.hermes_home / "plugins" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "plugin.yaml").write_text(f"name: {name}\nversion: 1.0.0\n")
        shutil.copy(str(module.__file__), folder / "__init__.py")
        self.config.setdefault("plugins", {}).setdefault("enabled", []).append(name)
        return folder

    def install(self, public_url: str | None = None) -> None:
        self.set_up_hermes()
        url = public_url or f"http://127.0.0.1:{free_port()}"
        self.hearth("install", "--hermes-home", str(self.hermes_home), "--public-url", url, "--yes")

    def share_mailbox(self, role: str = "member") -> None:
        for tool, *rule in (
            (READ_INBOX, "read"),
            (SAVE_DRAFT, "write"),
            (SEND_MAIL, "write", "--outbound"),
        ):
            self.hearth("policy", "set", tool, "--role", role, "--risk", *rule)

    def add_person(self, name: str, user_id: int, *options: str) -> Phone:
        phone = Phone(self.telegram, name, user_id)
        self.hearth("person", "add", name, "--account", phone.account, *options)
        return phone

    def hearth(
        self, *arguments: str, check: bool = True, seconds: float = _MAX_COMMAND_SECONDS
    ) -> subprocess.CompletedProcess[str]:
        return self._run([*_HEARTH, *arguments], check, seconds)

    def hermes(self, *arguments: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self._run([str(self.hermes_command), *arguments], check)

    def start(self) -> None:
        """Start whichever process is not running, and wait until the two have met."""
        self.start_sidecar(wait=False)
        self.start_gateway()
        self.start_sidecar()
        self.wait_until_idle()

    def start_sidecar(self, wait: bool = True) -> None:
        self._spawn("sidecar", [*_HEARTH, "serve"])
        port = self.home.settings().mcp_port
        if wait:
            wait_for(lambda: self._alive("sidecar") and _listens(port), "the sidecar", 90)

    def start_gateway(self) -> None:
        polls = self.telegram.polls
        self._spawn("gateway", [str(self.hermes_command), "gateway", "run"])
        wait_for(lambda: self._alive("gateway") and self.telegram.polls > polls, "Hermes", 120)

    def wait_until_idle(self) -> None:
        """Wait until the plugin has done everything in the outbox."""

        def idle() -> bool:
            with self.store.transaction() as tx:
                return queue.is_idle(tx)

        wait_for(idle, "the outbox to empty", 90)

    def kill(self, *names: str) -> None:
        for name in names:
            if process := self.processes.pop(name, None):
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()

    def log(self, name: str) -> str:
        return (self.root / f"{name}.log").read_text(errors="replace")

    def receive_mail(self, text: str) -> None:
        (self.mailbox / "inbox.txt").write_text(text, encoding="utf-8")

    def mailbox_actions(self) -> list[dict[str, Any]]:
        file = self.mailbox / "actions.jsonl"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def outside_hosts(self) -> set[str]:
        """Hosts that something tried to reach, and was refused."""
        file = self.root / "outside-hosts.log"
        return set(file.read_text().split()) if file.exists() else set()

    def _operator_config(self) -> dict[str, Any]:
        model = {"provider": "custom", "default": "stand-in", "api_key": "none"}
        api = self.telegram.server.url
        urls = {"base_url": f"{api}/bot", "base_file_url": f"{api}/file/bot"}
        server = ["-m", f"{__package__}.mailbox_server", str(self.mailbox)]
        return deepcopy(offline.CONFIG) | {
            "model": model | {"base_url": f"{self.model.server.url}/v1", "context_length": 128_000},
            "platforms": {"telegram": {"enabled": True, "extra": urls | offline.TELEGRAM_EXTRA}},
            "mcp_servers": {
                "mailbox": {
                    "command": sys.executable,
                    "args": server,
                    "supports_parallel_tool_calls": True,
                    "tools": {"resources": False, "prompts": False},
                }
            },
        }

    def _run(
        self, command: list[str], check: bool, seconds: float = _MAX_COMMAND_SECONDS
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command,
            env=self.environment,
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=seconds,
        )
        if check and done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stdout}{done.stderr}")
        return done

    def _spawn(self, name: str, command: list[str]) -> None:
        if name not in self.processes:
            with (self.root / f"{name}.log").open("ab") as log:
                self.processes[name] = subprocess.Popen(
                    command,
                    env=self.environment,
                    cwd=self.root,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )

    def _alive(self, name: str) -> bool:
        if self.processes[name].poll() is not None:
            del self.processes[name]
            raise RuntimeError(f"The {name} stopped:\n{self.log(name)[-2000:]}")
        return True


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
