"""Opening a backup into an empty folder, and nowhere else whatever it holds."""

import json
import os
import shutil
import tarfile
import zlib
from pathlib import Path
from typing import Any

import pyrage

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.core.backup_file import layout
from hearth_sidecar.features.spaces import folders

_AGE = b"age-encryption.org/v1\n"
_KNOWN = (
    layout.MANIFEST,
    layout.DATABASE,
    *layout.SETTINGS,
    *layout.IN_STEP,
    *layout.WORKSPACES,
)


def unpack(file: Path, identity: Any, folder: Path) -> layout.Manifest:
    archive = folder / "archive.tar.gz"
    _decrypt(file, identity, archive)
    try:
        with tarfile.open(archive, "r:gz", encoding="utf-8") as tar:
            manifest = _manifest(file, tar)
            made = {"": tarfile.DIRTYPE}
            for member in tar:
                _extract(tar, member, folder, made)
        if not {layout.DATABASE, "master.key"} <= made.keys():
            raise ValueError
    except (tarfile.TarError, zlib.error, EOFError, ValueError, KeyError, TypeError):
        raise OperatorError(f"{file} is not a backup that Hearth made.") from None
    archive.unlink()
    return manifest


def _decrypt(file: Path, identity: Any, archive: Path) -> None:
    """Decrypt a backup. All of it is authenticated before any of it is used."""
    with file.open("rb") as source:
        if source.read(len(_AGE)) != _AGE:
            raise OperatorError(f"{file} is not a backup that Hearth made.")
    if shutil.disk_usage(archive.parent).free < 2 * file.stat().st_size:
        raise OperatorError(f"There is too little room in {archive.parents[1]} to open {file}.")
    try:
        pyrage.decrypt_file(str(file), str(archive), [identity])
    except (pyrage.DecryptError, OSError) as error:
        if "No matching keys" in str(error):
            raise OperatorError(f"{file} was made with another recovery key.") from None
        raise OperatorError(f"{file} is damaged or incomplete ({error}).") from None


def _manifest(file: Path, tar: tarfile.TarFile) -> layout.Manifest:
    first = tar.next()
    content = first and first.name == layout.MANIFEST and first.isreg() and tar.extractfile(first)
    stored = json.load(content) if content else {}
    if stored["format"] > layout.FORMAT:
        raise OperatorError(f"{file} was written by a newer Hearth. Upgrade Hearth.")
    return layout.Manifest.model_validate(stored)


def _extract(
    tar: tarfile.TarFile, member: tarfile.TarInfo, folder: Path, made: dict[str, bytes]
) -> None:
    """Extract each entry into a folder that an earlier one made, so no link is followed."""
    parts = member.name.split("/")
    in_workspace = parts[0] in layout.WORKSPACES and len(parts) > 1
    if (
        parts[0] not in _KNOWN
        or parts[-1] in ("", ".", "..")
        or member.name in made
        or made.get("/".join(parts[:-1])) != tarfile.DIRTYPE
    ):
        raise ValueError
    path = folder / member.name
    if member.isdir():
        path.mkdir()
        path.chmod(member.mode & 0o777 | 0o700)
    elif member.isreg() and (content := tar.extractfile(member)):
        with path.open("xb") as target:
            shutil.copyfileobj(content, target)
        path.chmod(member.mode & 0o777 if in_workspace else 0o600)
    elif member.issym() and in_workspace:
        path.symlink_to(member.linkname)
    elif member.islnk() and in_workspace and _is_workspace_file(member.linkname, made):
        path.hardlink_to(folder / member.linkname)
    else:
        raise ValueError
    made[member.name] = member.type
    os.utime(path, (member.mtime, member.mtime), follow_symlinks=False)
    if in_workspace and os.geteuid() == 0:  # the containers' user is then another
        os.lchown(path, *folders.owner())


def _is_workspace_file(name: str, made: dict[str, bytes]) -> bool:
    return made.get(name) == tarfile.REGTYPE and name.partition("/")[0] in layout.WORKSPACES
