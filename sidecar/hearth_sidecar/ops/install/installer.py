"""Installing Hearth into a Hermes home. Safe to repeat, and to interrupt."""

import time
from typing import Any
from urllib.parse import urlsplit

from hearth.wire import TOKEN_FILE
from hearth.wire.base import digest
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import write_private
from hearth_sidecar.base.home import Home, Settings
from hearth_sidecar.base.yaml_file import YamlFile
from hearth_sidecar.core.household import open_store
from hearth_sidecar.hermes import changes
from hearth_sidecar.hermes.hermes_home import HermesHome
from hearth_sidecar.hermes.record import Key, Record

from . import borrowing, bundle, doorbell_route, public_url, template
from .obstacles import obstacles
from .ports import free_port

USUAL_PAGE_PORT = 8800


def check_possible(home: Home, hermes: HermesHome) -> None:
    if any(home.path.is_relative_to(one.path) for one in (hermes, hermes.operators) if one):
        raise OperatorError("HEARTH_HOME must lie outside Hermes's home.")
    own_places = (hermes.path, hermes.origin and hermes.origin.profile)
    if home.installed and (current := HermesHome.of(home.settings()).path) not in own_places:
        raise OperatorError(f"Hearth is installed in {current}. Run `hearth uninstall` first.")
    if obstacle := next(obstacles(hermes, hermes.config().data), None):
        raise OperatorError(obstacle)


def is_complete(home: Home) -> bool:
    """Whether this release's plugin is in place and switched on."""
    if not home.installed:
        return False
    hermes = HermesHome.of(home.settings())
    enabled = changes.value_at(hermes.config().data, ("plugins", "enabled")) or ()
    return "hearth" in enabled and not bundle.outdated_files(hermes.path)


def install(
    home: Home, hermes: HermesHome, url: str | None = None, page_host: str | None = None
) -> Settings:
    check_possible(home, hermes)
    config, jobs = hermes.config(), list(hermes.active_jobs())
    # A record without settings is left from an interrupted uninstall, or describes nothing yet.
    earlier = Record.load(home) if home.installed else None
    record = earlier or Record(installed_at=time.time())
    settings = _settings(home, hermes, config.data, url, page_host)
    open_store(home).close()
    secret = home.doorbell_secret(create=True)
    made = changes.apply(config.data, wanted(hermes, config.data, settings, secret))
    # Doctor does not insist on these, or each new server or model would stop the gateway.
    defaults = template.server_folders(config.data) | borrowing.own_logins(hermes, config.data)
    made += changes.apply(config.data, defaults)
    config.text()  # a file that cannot be edited stops us here, with Hermes untouched

    # Everything is recorded before it is done, so an interruption leaves nothing unaccounted for.
    soul = hermes.path / "SOUL.md"
    record.changes = changes.remember(record.changes, made)
    record.paused_jobs = sorted({*record.paused_jobs, *jobs})
    record.soul = record.soul if soul.exists() else digest(bundle.soul())
    record.save(home)
    home.save_settings(settings)

    template.workspace(hermes).mkdir(parents=True, exist_ok=True)
    if jobs:
        hermes.call("pause_jobs", ids=jobs)
    if not soul.exists():
        write_private(soul, bundle.soul())
    write_private(hermes.path / TOKEN_FILE, home.mcp_token(create=True) + "\n")
    bundle.place_plugin(hermes.path, bundle.connection(home, settings))
    bundle.place_hook(hermes.path)
    if made:
        back_up(home, config)
        config.save()
    return settings


def wanted(hermes: HermesHome, config: Any, settings: Settings, secret: str) -> dict[Key, Any]:
    doorbell = doorbell_route.wanted(config, hermes.env(), settings.doorbell_url, secret)
    return template.wanted(hermes, config) | doorbell


def back_up(home: Home, config: YamlFile) -> None:
    if config.path.exists():
        home.backups.mkdir(mode=0o700, exist_ok=True)
        write_private(home.backups / f"config-{time.time_ns()}.yaml", config.path.read_bytes())


def _settings(
    home: Home, hermes: HermesHome, config: Any, url: str | None, page_host: str | None
) -> Settings:
    old = home.settings() if home.installed else None
    webhook = doorbell_route.Webhook.read(config, hermes.env())
    bell_port = webhook.port or (urlsplit(old.doorbell_url).port if old else None)
    card_links = bool(url) or (old is not None and _has_address(old))
    if old and url in (None, old.public_url):
        url, host, port = old.public_url, old.page_host, old.page_port
    else:
        direct = public_url.direct_port(url) if url else None
        port = direct or (old.page_port if old else free_port(USUAL_PAGE_PORT, {bell_port or 0}))
        url = url or f"http://127.0.0.1:{port}"
        host = _listening_address(url) if direct else "127.0.0.1"
    if port in (bell_port, old and old.mcp_port):
        raise OperatorError(f"Port {port} is taken by Hermes or Hearth. Choose another public URL.")
    mcp_port = old.mcp_port if old else free_port(taken={port, bell_port or 0})
    return Settings(
        hermes_home=str(hermes.path),
        hermes_command=hermes.command,
        public_url=url,
        card_links=card_links,
        page_host=page_host or host,
        page_port=port,
        mcp_port=mcp_port,
        doorbell_url=webhook.doorbell_url(bell_port or free_port(taken={port, mcp_port})),
    )


def _has_address(settings: Settings) -> bool:
    if "card_links" in settings.model_fields_set:
        return settings.card_links or not public_url.is_this_machine_only(settings.public_url)
    return settings.public_url != f"http://127.0.0.1:{USUAL_PAGE_PORT}"  # how 0.1.0 wrote "none"


def _listening_address(url: str) -> str:
    six = ":" in (urlsplit(url).hostname or "")
    if public_url.is_this_machine_only(url):
        return "::1" if six else "127.0.0.1"
    return "::" if six else "0.0.0.0"
