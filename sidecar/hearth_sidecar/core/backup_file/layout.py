"""What a backup holds: a gzipped tar of these names, encrypted with age.

A stored format: later releases must read every earlier `format`."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from hearth_sidecar.base.home import Home

FORMAT = 3  # 1 had no SETTINGS, and 2 only those of spaces

MANIFEST = "backup.json"
DATABASE = "hearth.db"  # SQLite, whichever database the household uses
# Read in the same instant as the database. Only Hearth writes them.
IN_STEP = ("master.key", "audit.head", "vault")
SPACE_SETTINGS = "spaces.yaml"
SETTINGS = (SPACE_SETTINGS, "browser.yaml")
# Read while people work in them, and written by untrusted code.
WORKSPACES = ("spaces",)


class Manifest(BaseModel):
    format: int = FORMAT
    hearth_version: str
    made_at: float
    with_workspaces: bool


@contextmanager
def scratch(home: Home, name: str) -> Iterator[Path]:
    """A scratch folder beside the keys. What a killed command left goes with the next."""
    folder = home.path / f".{name}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
