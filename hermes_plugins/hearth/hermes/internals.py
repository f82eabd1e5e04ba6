"""Every Hermes internal that Hearth uses. docs/hermes.md says what happens without each."""

import importlib
import sys
from contextlib import suppress
from functools import cache
from typing import Any

IMPORTED = (
    "agent.error_classifier:classify_api_error",
    "agent.prompt_caching:apply_anthropic_cache_control",
    "gateway.session_context:get_session_env",
    "gateway.platforms.base:MessageEvent",
    "gateway.session:SessionSource",
    "hermes_cli.config:load_config",
    "hermes_cli.config:load_env",
    "hermes_cli.runtime_provider:resolve_runtime_provider",
    "hermes_constants:get_process_hermes_home",
    "model_tools:coerce_tool_args",
    "model_tools:handle_function_call",
    "tools.registry:registry",
    "toolsets:create_custom_toolset",
)
ON_GATEWAY = (
    "adapters",
    "_gateway_loop",
    "_is_user_authorized",
    "_handle_message",
    "_handle_active_session_busy_message",
    "_enrich_message_with_transcription",
    "_session_key_for_source",
    "session_store.peek_session_id",
    "session_store.lookup_by_session_id",
    "session_store.load_transcript",
    "pairing_store.list_approved",
    "pairing_store._approve_user",
    "pairing_store.revoke",
)
ON_TELEGRAM = ("_app.add_handler", "_bot.send_message")


@cache
def find(name: str) -> Any:
    """The listed internal, or None if this Hermes lacks it."""
    assert name in IMPORTED
    module, _, attribute = name.partition(":")
    try:
        return getattr(importlib.import_module(module), attribute, None)
    except ImportError:
        return None


@cache
def hermes_version() -> str:
    """For reports only. Not the distribution's, which is 0.0.0 in an install from git."""
    with suppress(ImportError):
        versions = importlib.import_module("hermes_cli.version_info")
        if (version := versions.get_version_info().display_version) != "unknown":
            return str(version)
    return str(getattr(sys.modules.get("hermes_cli"), "__version__", "unknown"))


def has_hook(name: str) -> bool:
    return name in (reach(sys.modules.get("hermes_cli.plugins"), "VALID_HOOKS") or ())


def reach(root: Any, path: str) -> Any:
    for attribute in path.split("."):
        root = getattr(root, attribute, None)
    return root


def missing(gateway: Any, telegram: Any) -> tuple[str, ...]:
    return (
        *(name for name in IMPORTED if find(name) is None),
        *(f"gateway.{path}" for path in ON_GATEWAY if reach(gateway, path) is None),
        *(f"telegram.{path}" for path in ON_TELEGRAM if telegram and not reach(telegram, path)),
    )
