"""browser.yaml. Without this file, nobody has a browser."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from hearth_sidecar.base.home import Home
from hearth_sidecar.features.spaces import settings as space_settings

DEFAULT_IMAGE = "hearth-browser"
DOCKERFILE = Path(__file__).with_name("Dockerfile")

_HostAndPort = Annotated[str, Field(pattern=r"^[a-z0-9.-]+:\d{1,5}$")]


class BrowserSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    engine: str = Field(pattern=r"^unix:///")
    image: str = Field(min_length=1)
    at_once: int = Field(default=2, ge=1)
    idle_minutes: float = Field(default=10, gt=0)
    memory_mb: int = Field(default=1500, ge=256)
    cpus: float = Field(default=2, ge=0.25)
    also_reachable: dict[_HostAndPort, _HostAndPort] = {}  # a site that is not on the internet


def file_of(home: Home) -> Path:
    return home.path / "browser.yaml"


def load(home: Home) -> BrowserSettings | None:
    return space_settings.read(BrowserSettings, file_of(home))


def save(home: Home, settings: BrowserSettings) -> None:
    space_settings.write(settings, file_of(home))


def lacking_playwright() -> str:
    how = "Install Hearth with its `browser` extra."
    return "" if find_spec("playwright") else f"The browser needs Playwright. {how}"
