"""Proving, on whichever Hermes is installed, that its failures leave the household safe."""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from hearth_sidecar import hermes as hermes_package
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import write_private
from hearth_sidecar.base.home import Home
from hearth_sidecar.hermes.hermes_home import HermesHome
from hearth_sidecar.ops.install import bundle

from .findings import GO_BACK, Finding

_SCRIPT = Path(hermes_package.__file__).with_name("trials_inside_hermes.py")
_RECORD = "hermes-trials.json"
_PLUGIN_FAILURES = {
    "broken": "the plugin is broken",
    "slow": "the plugin is slow to load",
    "reloaded": "plugins are reloaded",
}
_WITHOUT_MCP = f"Take the servers out of mcp_servers in config.yaml. Or: {GO_BACK}"


def trials(home: Home, hermes: HermesHome) -> list[Finding]:
    """They take seconds, so a pass stands until a file of Hermes or of the plugin changes."""
    plugin, record = str(hermes.path / bundle.PLUGIN), home.path / _RECORD
    try:
        with_mcp = bool(hermes.config().data.get("mcp_servers"))
        tried = f"{hermes.ask_script(_SCRIPT, 'fingerprint', plugin=plugin)} {with_mcp=}"
        if outcomes := _recorded(record).get(tried):
            return _findings(outcomes)
        with tempfile.TemporaryDirectory(prefix="hearth-trials-") as scratch:
            outcomes = hermes.ask_script(
                _SCRIPT,
                "try_failures",
                plugin=plugin,
                scratch=scratch,
                python=sys.executable,
                with_mcp=with_mcp,
            )
    except (OperatorError, OSError) as error:
        return [Finding("plugin fails", "failed", str(error), GO_BACK)]
    findings = _findings(outcomes)
    if all(finding.status == "ok" for finding in findings):
        with suppress(OperatorError, OSError):  # then they are tried again next time
            write_private(record, json.dumps({tried: outcomes}))
    return findings


def _recorded(record: Path) -> dict[str, dict[str, str]]:
    try:
        return dict(json.loads(record.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _findings(outcomes: dict[str, str]) -> list[Finding]:
    return [_plugin_fails(outcomes), _dropped_write(outcomes.get("dropped_write"))]


def _plugin_fails(outcomes: dict[str, str]) -> Finding:
    for trial, when in _PLUGIN_FAILURES.items():
        if (outcome := outcomes[trial]) == "unguarded":
            detail = f"This Hermes goes on unguarded when {when}."
            return Finding("plugin fails", "failed", detail, GO_BACK)
        if outcome not in ("stopped", "guarded"):
            detail = f"Hearth cannot show what this Hermes does when {when}: {outcome}."
            return Finding("plugin fails", "failed", detail, GO_BACK)
    detail = "Tried broken, slow and reloaded, the plugin left nothing unguarded."
    return Finding("plugin fails", "ok", detail)


def _dropped_write(outcome: str | None) -> Finding:
    check = "dropped write"
    match outcome:
        case None:
            return Finding(check, "ok", "Hermes has no MCP server to send one to.")
        case "once":
            return Finding(check, "ok", "A write whose server died in mid-call was sent once.")
        case "unsent":
            detail = "This Hermes sends no write to its MCP servers, so each one will fail."
            return Finding(check, "warning", detail, GO_BACK)
        case "repeated":
            detail = "This Hermes sends a write again when its MCP server drops the connection."
        case "misreported":
            detail = "On this Hermes, a write that may have gone out is not reported as unknown."
        case _:
            detail = f"Hearth cannot show that this Hermes sends a dropped write once: {outcome}."
    return Finding(check, "failed", detail, _WITHOUT_MCP)
