"""spaces.yaml. Without this file, Hearth opens no Docker socket."""

from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home
from hearth_sidecar.base.yaml_file import YamlFile

MEGABYTE = 1_000_000

Model = TypeVar("Model", bound=BaseModel)


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Mount(_Part):
    path: str = Field(pattern=r"^/")
    people: tuple[str, ...] = ()  # ids; empty for every space, groups' included

    def is_for(self, space_id: str) -> bool:
        return not self.people or space_id in self.people


class SpaceSettings(_Part):
    engine: str = Field(pattern=r"^unix:///")  # a remote one could not mount the workspaces
    image: str = Field(min_length=1)
    memory_mb: int = Field(default=1000, ge=32)
    cpus: float = Field(default=1, ge=0.05)
    processes: int = Field(default=256, ge=32)
    workspace_mb: int = Field(default=1000, ge=1)
    idle_minutes: float = Field(default=15, gt=0)
    mounts: dict[str, Mount] = {}  # by their name under /mnt
    also_reachable: tuple[str, ...] = ()  # `address:port`s that are not on the internet

    @property
    def workspace_bytes(self) -> int:
        return self.workspace_mb * MEGABYTE


def file_of(home: Home) -> Path:
    return home.path / "spaces.yaml"


def load(home: Home) -> SpaceSettings | None:
    return read(SpaceSettings, file_of(home))


def save(home: Home, settings: SpaceSettings) -> None:
    write(settings, file_of(home))


def read(model: type[Model], file: Path) -> Model | None:
    """The settings in a file, which is parsed again only once it has changed."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return cast(Model, _parsed(model, file, (status.st_ino, status.st_size, status.st_mtime_ns)))


def write(settings: BaseModel, path: Path) -> None:
    file = YamlFile(path)
    file.data.update(settings.model_dump(mode="json"))
    file.save()


def mount_mistake(home: Home, settings: SpaceSettings, name: str, folder: Path) -> str:
    if not (name and name.replace("-", "").replace("_", "").isalnum()):
        return f"{name!r} is not a name of letters, digits, - and _."
    folder = folder.resolve()
    if not folder.is_dir():
        return f"{folder} is not a folder."
    closed = {
        "Hearth's home": home.path,
        "Hermes's home": Path(home.settings().hermes_home),
        # A socket answers even on a read-only mount.
        "Docker's socket": Path(settings.engine.removeprefix("unix://")),
        **{name: Path(name) for name in ("/proc", "/sys", "/dev")},
    }
    for what, path in closed.items():
        if folder.is_relative_to(path.resolve()) or path.resolve().is_relative_to(folder):
            return f"{folder} would open {what} to a space."
    return ""


@lru_cache(maxsize=4)
def _parsed(model: type[BaseModel], file: Path, _stamp: tuple[int, ...]) -> BaseModel:
    try:
        return model.model_validate(YamlFile(file).data)
    except ValidationError as error:
        first = error.errors()[0]
        raise OperatorError(f"{file}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
