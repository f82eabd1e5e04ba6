"""Reading a connector's folder. Each mistake is reported with its file and field."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, RootModel, ValidationError

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import read_text

from .manifest import Endpoint, Manifest

PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}/"

_PACKAGE = Path(__file__).parents[2]
_LIBRARIES = ("hermes_hearth_mail", "hermes_hearth_discovery")
_NOT_CONTENT = ("__pycache__", ".git")
_HEADER = re.compile(r"(?:Bearer )?\$\{(\w+)\}")

Model = TypeVar("Model", bound=BaseModel)


class Server(BaseModel):
    type: Literal["stdio", "http"] = "stdio"
    command: str = ""
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    url: Endpoint | None = None
    headers: dict[str, str] = {}


@dataclass(frozen=True)
class Folder:
    path: Path
    manifest: Manifest
    server: Server


def built_in() -> Path:
    packaged = _PACKAGE / "built_in_connectors"
    return packaged if packaged.exists() else _PACKAGE.parent.parent / "connectors"


def load(path: Path) -> Folder:
    file = _one_of(path, "assistant.json", "connector.json", both_allowed=False)
    manifest = _with_translations(_validated(Manifest, _json(file), file), path)
    plugin = _one_of(path, ".claude-plugin/plugin.json", ".codex-plugin/plugin.json")
    if _json(plugin).get("name") != manifest.id:
        raise OperatorError(f"{plugin}: name: must be `{manifest.id}`, the manifest's id")
    file = _one_of(path, ".mcp.json")
    servers = _json(file).get("mcpServers", _json(file))
    if not isinstance(servers, dict) or len(servers) != 1:
        raise OperatorError(f"{file}: mcpServers: must hold exactly one server")
    server = _validated(Server, next(iter(servers.values())), file)
    server = server.model_copy(update={"headers": server.headers | manifest.headers})
    check = _remote_mistake if server.type == "http" else _local_mistake
    if mistake := check(server, manifest):
        raise OperatorError(f"{file}: {mistake}")
    return Folder(path, manifest, server)


def content_hash(path: Path) -> str:
    """A hash of every file's name and bytes, and of each of Hearth's libraries that they name."""
    own, named = _folder_hash(path)
    found = (find_spec(library) for library in _LIBRARIES if library in named)
    shared = [_folder_hash(Path(one.origin).parent)[0] for one in found if one and one.origin]
    return hashlib.sha256(" ".join([own, *shared]).encode()).hexdigest() if shared else own


def _folder_hash(path: Path) -> tuple[str, frozenset[str]]:
    """Unchanged files are not read again."""
    stamps = []
    for directory, folders, files in os.walk(path, followlinks=True):
        folders[:] = sorted(name for name in folders if name not in _NOT_CONTENT)
        for name in sorted(files):
            status = os.stat(file := f"{directory}/{name}")  # noqa: PTH116 (on every call)
            stamps.append((file, status.st_size, status.st_ctime_ns))
    return _hash_of(path, tuple(stamps))


@lru_cache(maxsize=64)
def _hash_of(root: Path, stamps: tuple[tuple[str, int, int], ...]) -> tuple[str, frozenset[str]]:
    whole, named = hashlib.sha256(), set[str]()
    for name, *_ in stamps:
        whole.update(f"{Path(name).relative_to(root)}\0".encode())
        whole.update(hashlib.sha256(data := Path(name).read_bytes()).digest())
        named |= {library for library in _LIBRARIES if library.encode() in data}
    return whole.hexdigest(), frozenset(named)


def _with_translations(manifest: Manifest, folder: Path) -> Manifest:
    """Add each file `translations/LANGUAGE.json` to those that the manifest holds itself."""
    known = dict(manifest.translations)
    for file in sorted(folder.glob("translations/*.json")):
        known[file.stem] = _validated(RootModel[dict[str, str]], _json(file), file).root
    return manifest.model_copy(update={"translations": known})


def _local_mistake(server: Server, manifest: Manifest) -> str:
    optional = {field.env for field in manifest.fields if not field.required}
    declared = set(manifest.variables)
    if not server.command or server.headers:
        return "command: a local server needs one, and takes no headers"
    if oauth := manifest.oauth:
        if not (oauth.authorize_url and oauth.token_url):
            return "type: a local server's oauth needs authorize_url and token_url"
        shared = (oauth.provider, oauth.access_token_env)
        if not (all(shared) or (oauth.own_fields and not any(shared))):
            return "type: a local server's oauth needs provider and access_token_env, or fields"
    if odd := declared ^ set(server.env):
        return f"env.{min(odd)}: env must be exactly the fields' and the operator's variables"
    for name, value in server.env.items():
        may_be_empty = name in optional or name in manifest.operator_env
        if value != f"${{{name}}}" and not (may_be_empty and value == f"${{{name}:-}}"):
            return f"env.{name}: must be `${{{name}}}`"
    if any("${" in argument.replace(PLUGIN_ROOT, "") for argument in server.args):
        return f"args: only `{PLUGIN_ROOT}` may be substituted"
    return ""


def _remote_mistake(server: Server, manifest: Manifest) -> str:
    required = {field.env for field in manifest.fields if field.required}
    if not server.url or "${" in server.url:
        return "url: a remote server needs a fixed one"
    if manifest.operator_env or server.env:
        return "type: a remote server takes no env or operator_env"
    if oauth := manifest.oauth:
        if oauth.authorize_url or oauth.token_url or oauth.own_fields or oauth.access_token_env:
            return "type: a remote server's oauth takes no endpoints, fields or access_token_env"
        if oauth.provider and not oauth.issuer:
            return "type: a remote server's oauth.provider needs the oauth.issuer that it is at"
        if "authorization" in map(str.lower, server.headers):
            return "headers.Authorization: the sign-in fills it"
    if manifest.owner_output_env or manifest.execution_guard:
        return "type: a remote server takes no owner_output_env or execution_guard"
    if manifest.shared_parts:
        return "type: a remote server takes no shared_parts"
    if manifest.owner_browser_env or manifest.owner_attachments_env:
        return "type: a remote server takes no owner_browser_env or owner_attachments_env"
    for name, value in server.headers.items():
        if not ((found := _HEADER.fullmatch(value)) and found[1] in required):
            return f"headers.{name}: must be `${{X}}` or `Bearer ${{X}}`, from a required field"
    return ""


def _one_of(folder: Path, *names: str, both_allowed: bool = True) -> Path:
    found = [folder / name for name in names if (folder / name).is_file()]
    if not found:
        raise OperatorError(f"{folder} has no {names[0]} (letter case matters).")
    if len(found) > 1 and not both_allowed:
        raise OperatorError(f"{folder} has both {' and '.join(names)}. Keep one.")
    return found[0]


def _json(file: Path) -> dict[str, Any]:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        names = [name for name, _ in pairs]
        if twice := [name for name in names if names.count(name) > 1]:
            raise OperatorError(f"{file}: {twice[0]}: appears twice")
        return dict(pairs)

    try:
        data = json.loads(read_text(file), object_pairs_hook=once_each)
        json.dumps(data, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise OperatorError(f"{file}: line {error.lineno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise OperatorError(f"{file}: has a broken \\u escape, or a huge number or depth") from None
    if not isinstance(data, dict):
        raise OperatorError(f"{file}: must hold a JSON object")
    return data


def _validated(model: type[Model], data: Any, file: Path) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        field, words = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise OperatorError(": ".join(filter(None, (str(file), field, words)))) from None
