"""End the gateway if Hermes has skipped the plugin, before any of the plugin's code could object.

Newer Hermes loads plugins while another thread is still importing, and now and then drops one for
that. It loads gateway hooks afterwards, by other code, and before a platform connects. This file
runs alone, so it imports only the standard library."""

import os
import sys
from importlib import import_module
from pathlib import Path

_PLUGIN = Path(__file__).parents[2] / "plugins" / "hearth"


def handle(*_: object) -> None:
    if not _PLUGIN.exists():
        return  # the operator has taken Hearth out by hand
    try:
        cause = _load(again=False)
        if cause:
            cause = _load(again=True)
    except Exception as error:
        cause = repr(error)
    if not cause:
        return
    try:
        print(
            f"Hermes did not load Hearth, so it stops rather than run unguarded: {cause}. "
            "Run `hearth install` again, or `hearth uninstall`.",
            file=sys.__stderr__,
            flush=True,
        )
    finally:
        os._exit(1)


def _load(again: bool) -> str:
    """Load the plugins, and return why Hearth's is not among them."""
    plugins = import_module("hermes_cli.plugins")
    plugins.discover_plugins(force=again)
    for plugin in plugins.get_plugin_manager().list_plugins():
        if plugin["name"] == "hearth":
            return "" if plugin["enabled"] else str(plugin["error"])
    return "its plugin.yaml cannot be read"


if not __package__:  # Hermes is loading the hook; its startup event comes after the first messages
    handle()
