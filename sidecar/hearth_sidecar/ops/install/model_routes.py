"""The ways to a model that a Hermes configuration names, and those that no plugin can guard.

Read from the file: asking Hermes to resolve a provider would refresh its tokens."""

from collections.abc import Iterator
from typing import Any

from hearth_sidecar.hermes.changes import section_at
from hearth_sidecar.hermes.hermes_home import HermesHome

GUARDED_MODES = ("chat_completions", "anthropic_messages", "codex_responses")

_ALIASES = {
    "aws": "bedrock", "aws-bedrock": "bedrock", "amazon": "bedrock", "amazon-bedrock": "bedrock",
    "github": "copilot", "github-copilot": "copilot",
    "github-copilot-acp": "copilot-acp", "copilot-acp-agent": "copilot-acp",
}  # fmt: skip
_BEDROCK_KEY = "AWS_BEARER_TOKEN_BEDROCK"


def providers(config: Any) -> set[str]:
    side_tasks = section_at(config, ("auxiliary",)).values()
    routes = (*(route for _, route in _routes(config)), *side_tasks)
    return {_provider(route) for route in routes if isinstance(route, dict)}


def unguarded(hermes: HermesHome, config: Any, env: dict[str, str]) -> Iterator[str]:
    file = hermes.path / "config.yaml"
    for key, route in _routes(config):
        provider = _provider(route)
        if provider == "copilot-acp" or _text(route, "base_url").startswith("acp"):
            yield (
                "A model behind ACP runs tools where no plugin sees them. "
                f"Choose another provider for `{key}` in {file}."
            )
        is_claude = "anthropic.claude" in (_text(route, "default") or _text(route, "model"))
        if provider == "bedrock" and (not is_claude or env.get(_BEDROCK_KEY)):
            yield (
                "Hearth cannot guard Bedrock's Converse API. "
                f"For `{key}` in {file}, choose another provider, "
                f"or Claude with AWS credentials and no {_BEDROCK_KEY}."
            )
        for name in ("openai_runtime", "api_mode", "transport"):
            mode = _text(route, name)
            if mode == "codex_app_server":
                yield (
                    "The Codex app-server runtime runs tools where no plugin sees them. "
                    f"Remove {key}.{name} from {file}."
                )
            elif name != "openai_runtime" and not _is_guarded(hermes, mode):
                yield f"Hearth cannot guard the API mode {mode}. Remove {key}.{name} from {file}."


def _is_guarded(hermes: HermesHome, mode: str) -> bool:
    """Hermes has other names for some modes, and passes over a name that it does not know."""
    if not mode or mode in GUARDED_MODES:
        return True
    return hermes.call("api_mode_named", given=mode) in (None, *GUARDED_MODES)


def _routes(config: Any) -> list[tuple[str, Any]]:
    """The model, its fallbacks, and the providers of the operator's own that they name."""
    routes = [
        (key, route)
        for key in ("model", "fallback_model", "fallback_providers")
        for route in _sections(config.get(key))
    ]
    named = {_provider(route).removeprefix("custom:") for _, route in routes}
    for name, route in section_at(config, ("providers",)).items():
        if str(name).lower() in named and isinstance(route, dict):
            routes.append((f"providers.{name}", route))
    for route in _sections(config.get("custom_providers")):
        if _text(route, "name").replace(" ", "-") in named:
            routes.append(("custom_providers", route))
    return routes


def _sections(value: Any) -> list[Any]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]


def _provider(route: Any) -> str:
    return _ALIASES.get(name := _text(route, "provider"), name)


def _text(route: Any, name: str) -> str:
    return str(route.get(name) or "").strip().lower()
