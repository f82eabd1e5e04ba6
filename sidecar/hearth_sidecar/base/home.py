"""HEARTH_HOME: the settings, secrets and database of one household."""

import json
import os
import secrets
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from .errors import OperatorError
from .files import locked, read_text, write_private
from .yaml_file import YamlFile


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    hermes_home: str = Field(min_length=1)
    hermes_command: str = "hermes"
    public_url: str
    card_links: bool = True  # False without a public address, when no phone could open one
    page_host: str = "127.0.0.1"
    page_port: int = Field(ge=1, le=65535)
    mcp_port: int = Field(ge=1, le=65535)
    doorbell_url: str
    database_url: str | None = Field(default=None, repr=False)  # None is SQLite, in `hearth.db`
    transcript_days: int = Field(default=90, ge=0)  # 0 keeps them for ever

    @field_validator("public_url", "doorbell_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        return checked_url(url)

    @property
    def mcp_url(self) -> str:
        return f"http://127.0.0.1:{self.mcp_port}/mcp"


def checked_url(url: str) -> str:
    url = url.strip()
    parts = urlsplit(url)
    plain = not (parts.query or parts.fragment or parts.username or any(map(str.isspace, url)))
    if parts.scheme not in ("http", "https") or not parts.hostname or not plain or parts.port == 0:
        raise ValueError(f"{url!r} is not a plain address like https://hearth.example.org")
    return url.rstrip("/")


def url_option(option: str, url: str) -> str:
    try:
        return checked_url(url)
    except ValueError as error:
        raise OperatorError(f"{option}: {error}") from None


def _is_install(settings: YamlFile) -> bool:
    return set(settings.data) != {"database_url"}


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(Path(os.environ.get("HEARTH_HOME") or "~/.hearth").expanduser().resolve())

    @property
    def settings_file(self) -> Path:
        return self.path / "settings.yaml"

    @property
    def database(self) -> Path:
        return self.path / "hearth.db"

    @property
    def key_file(self) -> Path:
        return self.path / "master.key"

    @property
    def audit_head(self) -> Path:
        return self.path / "audit.head"

    @property
    def install_record(self) -> Path:
        return self.path / "install.json"

    @property
    def backups(self) -> Path:
        return self.path / "backups"

    @property
    def recovery_key(self) -> Path:
        return self.path / "recovery.key"

    @property
    def recovery_recipient(self) -> Path:
        return self.path / "recovery.pub"

    def upgrade_backup(self, version: str) -> Path:
        return self.backups / f"before-{version}.age"

    @property
    def installed(self) -> bool:
        """Whether Hearth is installed. Settings alone may predate that, or outlast it."""
        try:
            return self.settings_file.exists() and _is_install(YamlFile(self.settings_file))
        except OperatorError:
            return True

    def create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def to_ourselves(self, why: str) -> AbstractContextManager[None]:
        """Lock the home, as the sidecar does and whatever must not happen under it."""
        return locked(self.path, f"{why}, and Hearth is running. Stop `hearth serve` first.")

    def as_a_worker(self) -> AbstractContextManager[None]:
        return locked(self._workers_lock(), "A restore is under way.", shared=True)

    def without_workers(self, why: str) -> AbstractContextManager[None]:
        return locked(self._workers_lock(), f"{why}. Stop `hearth worker` first.")

    def _workers_lock(self) -> Path:
        file = self.path / "workers.lock"
        file.touch(mode=0o600)
        return file

    def database_url(self) -> str:
        data = YamlFile(self.settings_file).data
        return str(data.get("database_url") or "").strip()

    def settings(self) -> Settings:
        file = YamlFile(self.settings_file)
        if not (file.path.exists() and _is_install(file)):
            raise OperatorError(f"Hearth is not installed in {self.path}. Run `hearth install`.")
        try:
            return Settings.model_validate(file.data)
        except ValidationError as error:
            first = error.errors()[-1]
            problem = f"{first['loc'][0]}: {first['msg']}"
            raise OperatorError(f"{self.settings_file}: {problem}") from None

    def save_settings(self, settings: Settings) -> None:
        file = YamlFile(self.settings_file)
        file.data.update(settings.model_dump(exclude_unset=True))
        file.save()

    def remove_settings(self) -> None:
        if url := self.database_url():
            write_private(self.settings_file, f"database_url: {json.dumps(url)}\n")
        else:
            self.settings_file.unlink()

    def mcp_token(self, *, create: bool = False) -> str:
        return self._secret("mcp.token", create)

    def doorbell_secret(self, *, create: bool = False) -> str:
        return self._secret("doorbell.secret", create)

    def _secret(self, name: str, create: bool) -> str:
        file = self.path / name
        if secret := file.exists() and read_text(file).strip():
            return secret
        if not create:
            raise OperatorError(f"{file} is missing or empty. Run `hearth install` again.")
        write_private(file, secrets.token_hex(32) + "\n")
        return self._secret(name, create=False)
