from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hearth_sidecar.base.durations import DAY

from . import browser_keys
from .folder import Folder, Server
from .manifest import Manifest
from .tokens import SignIn

Listing = dict[str, dict[str, Any]]  # a tool's own name -> description, parameters, read_only


@dataclass(frozen=True, repr=False)
class Launch:
    """Everything that starts one server with one person's credentials."""

    folder: Path
    server: Server
    executable: str
    variables: dict[str, str]
    listing: Listing | None  # as accepted; None while the operator is accepting it
    pin: str = ""  # so that a warm server is replaced once new files are accepted
    output_env: str | None = None  # names the folder in which it may write files
    token_env: str | None = None  # where a local server gets the access token
    token: str = field(default="", compare=False)  # a new one is not another account
    call_seconds: float = 0  # this and the next, where they are longer than the host's own
    idle_seconds: float = 0

    @classmethod
    def of(
        cls,
        folder: Folder,
        executable: str,
        values: dict[str, str],
        operator_env: dict[str, str],
        listing: Listing | None,
        pin: str = "",
    ) -> "Launch":
        sign_in = SignIn.among(values)
        return cls(
            folder.path,
            folder.server,
            executable,
            _variables(folder.manifest, values, operator_env),
            listing,
            pin,
            folder.manifest.owner_output_env,
            folder.manifest.token_env,
            sign_in.access_token if sign_in else "",
            browser_keys.CALL_SECONDS if folder.manifest.owner_browser_origins else 0,
            DAY if folder.manifest.browser_driver else 0,  # it ends with its browser
        )


def _variables(
    manifest: Manifest, values: dict[str, str], operator: dict[str, str]
) -> dict[str, str]:
    own = {one.env: values.get(one.key, "") for one in manifest.fields}
    if manifest.shared_parts:
        own[manifest.shared_parts.env] = ""
    for name in filter(None, (manifest.owner_browser_env, manifest.owner_attachments_env)):
        own[name] = ""  # until a call is made for someone
    return own | {name: operator.get(name, "") for name in manifest.operator_env}
