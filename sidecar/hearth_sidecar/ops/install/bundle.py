"""The files that go into a Hermes home."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

from hearth import wire
from hearth.wire.install import ConnectionFile
from hearth.wire.languages import LANGUAGES
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import write_private
from hearth_sidecar.base.home import Home, Settings, url_option

PLUGIN, HOOK = Path("plugins", "hearth"), Path("hooks", "hearth")

_PACKAGE = Path(__file__).parents[2]
_PLUGIN_SOURCE = Path(wire.__file__).parent.parent
_STARTUP_HOOK = _PLUGIN_SOURCE / "hermes" / "startup_hook"
_LOCALES = {
    "root",
    *(part.replace("-", "_") for code in LANGUAGES for part in (code, code.split("-")[0])),
}
# The plugin imports these, and Hermes's Python does not have them.
_BUNDLED_LIBRARIES = {
    "publicsuffixlist": ("__init__.py", "public_suffix_list.dat", "LICENSE"),
    "babel": (
        "babel/*.py",
        "localtime/*.py",
        "global.dat",
        "LICENSE*",
        *(f"locale-data/{locale}.dat" for locale in _LOCALES),
    ),
}


def template_folder() -> Path:
    packaged = _PACKAGE / "profile_template"
    return packaged if packaged.exists() else _PACKAGE.parent.parent / "profile_template"


def soul() -> str:
    return (template_folder() / "SOUL.md").read_text(encoding="utf-8")


def connection(home: Home, settings: Settings) -> ConnectionFile:
    return ConnectionFile(mcp_url=settings.mcp_url, hearth_home=str(home.path))


def outdated_files(hermes_home: Path) -> list[str]:
    """The files of the installed plugin that are missing, or differ from this release's."""
    return sorted(
        str(name)
        for folder, files in ((hermes_home / PLUGIN, _plugin_files()), (hermes_home, _hook_files()))
        for name, source in files.items()
        if not ((folder / name).is_file() and (folder / name).read_bytes() == source.read_bytes())
    )


def _hook_files() -> dict[Path, Path]:
    return {HOOK / name: _STARTUP_HOOK / name for name in ("handler.py", "HOOK.yaml")}


def _plugin_files() -> dict[Path, Path]:
    """Each file's place in the installed plugin, and its source."""
    files = {file.relative_to(_PLUGIN_SOURCE): file for file in _PLUGIN_SOURCE.rglob("*")}
    for library, needed in _BUNDLED_LIBRARIES.items():
        for file in distribution(library).files or ():
            if any(map(file.match, needed)):
                inside = file.parts[1:] if file.parts[0] == library else (file.name,)
                files[Path("_bundled", library, *inside)] = Path(file.locate())
    return {
        name: source
        for name, source in files.items()
        if source.is_file() and "__pycache__" not in name.parts
    }


def build(out: Path, mcp_url: str) -> None:
    """Build a bundle, which is laid out like a Hermes home and holds no secret."""
    mcp_url = url_option("--mcp-url", mcp_url)
    is_bundle = (out / PLUGIN).is_dir() and not (out / wire.TOKEN_FILE).exists()
    if out.exists() and any(out.iterdir()) and not (is_bundle and len(list(out.iterdir())) <= 3):
        raise OperatorError(f"{out} is not empty. Name a new folder.")
    shutil.copytree(template_folder(), out, dirs_exist_ok=True)
    place_plugin(out, ConnectionFile(mcp_url=mcp_url))


def place_plugin(hermes_home: Path, connection: ConnectionFile) -> None:
    """Copy aside, then swap, so that Hermes never finds half a plugin."""
    target, draft = hermes_home / PLUGIN, hermes_home / ".hearth-plugin-draft"
    shutil.rmtree(draft, ignore_errors=True)
    for name, source in _plugin_files().items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, draft / name)
    (draft / wire.CONNECTION_FILE).write_text(connection.model_dump_json(indent=2) + "\n")
    target.parent.mkdir(exist_ok=True)
    shutil.rmtree(target, ignore_errors=True)
    draft.rename(target)


def place_hook(hermes_home: Path) -> None:
    (hermes_home / HOOK).mkdir(parents=True, exist_ok=True)
    for name, source in _hook_files().items():
        write_private(hermes_home / name, source.read_bytes())
