"""Moving out. Each step can be repeated, and the guard goes only after what it guarded."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hearth.wire import ADMITTED_AS, TOKEN_FILE
from hearth.wire.base import digest
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import read_text, write_private
from hearth_sidecar.base.home import Home
from hearth_sidecar.base.yaml_file import YamlFile
from hearth_sidecar.hermes import changes
from hearth_sidecar.hermes.hermes_home import HermesHome
from hearth_sidecar.hermes.record import Record

from . import bundle, installer, leftovers, review, separate_home, services, template
from .ports import is_free


def check_possible(home: Home) -> Record:
    settings = home.settings()
    hermes = HermesHome.of(settings)
    record = Record.load(home)
    if record is None:
        raise OperatorError(f"{home.install_record} is missing: what to undo is unknown.")
    if hermes.gateway_is_running() or not is_free(settings.mcp_port):
        how = f": `systemctl --user stop {' '.join(services.UNITS)}`" if record.units else ""
        raise OperatorError(f"Stop Hermes's gateway and `hearth serve` first{how}.")
    hermes.config()  # an unreadable file stops us before anything is removed
    return record


def uninstall(home: Home, operator_accounts: list[str]) -> Iterator[str]:
    """Uninstall, and yield a line for each thing done."""
    record, hermes = check_possible(home), HermesHome.of(home.settings())
    if hermes.path.exists():
        yield from _shut_out_the_household(hermes, record, operator_accounts)
        yield from _revert_config(home, hermes, record)
        _remove_files(hermes, record)
        if record.paused_jobs:
            outcomes = hermes.call("resume_jobs", ids=record.paused_jobs)
            yield from (f"Cron job {name}: {outcome}." for name, outcome in outcomes.items())
        for variable in review.open_doors(hermes):
            yield f"Warning: with {variable} in {hermes.env_file}, Hermes answers anyone."
    if record.units:
        services.remove(map(Path, record.units))
        yield "Removed the service files. Run `systemctl --user daemon-reload`."
    yield from separate_home.give_back(hermes)
    home.remove_settings()
    home.install_record.unlink()
    yield f"Uninstalled. The household's encrypted data and its key stay in {home.path}."


def _shut_out_the_household(
    hermes: HermesHome, record: Record, operator_accounts: list[str]
) -> Iterator[str]:
    admitted = [account for account, name in hermes.paired().items() if name == ADMITTED_AS]
    if admitted:
        hermes.call("revoke_senders", accounts=admitted)
        yield f"Revoked {', '.join(admitted)}."
    if still := review.senders_without_a_person(hermes, operator_accounts):
        yield f"Hermes still allows {', '.join(still)}, whom Hearth did not admit."
    if (hermes.path / "state.db").exists():
        count = hermes.call(
            "erase_transcripts",
            home=str(hermes.path),
            since=record.installed_at,
            operator=operator_accounts,
        )
        yield f"Removed the household's transcripts ({count})."
    leftovers.erase(hermes.path, record.installed_at)


def _revert_config(home: Home, hermes: HermesHome, record: Record) -> Iterator[str]:
    config = hermes.config()
    original = _untouched_original(home, config, record)
    edited_since = changes.revert(config.data, record.changes)
    if config.text() != config.original:
        installer.back_up(home, config)
        if original:
            write_private(config.path, original.read_bytes())
        else:
            config.save()
        yield f"Reverted Hearth's settings in {config.path}."
    for key in edited_since:
        yield f"Left {'.'.join(key)} as you have set it since."


def _untouched_original(home: Home, config: YamlFile, record: Record) -> Path | None:
    """The backup from which Hearth's changes alone lead to today's file, letter for letter."""
    reverted = YamlFile(config.path).data
    changes.revert(reverted, record.changes)
    for backup in sorted(home.backups.glob("config-*.yaml"), reverse=True):
        with suppress(OperatorError):
            earlier = YamlFile(backup)
            if earlier.data == reverted:
                earlier.data = config.data
                if earlier.text() == config.original:
                    return backup
    return None


def _remove_files(hermes: HermesHome, record: Record) -> None:
    ours, soul = (hermes.path / bundle.HOOK, hermes.path / bundle.PLUGIN), hermes.path / "SOUL.md"
    for folder in filter(Path.exists, ours):
        shutil.rmtree(folder)
    (hermes.path / TOKEN_FILE).unlink(missing_ok=True)
    if soul.exists() and record.soul and digest(read_text(soul)) == record.soul:
        soul.unlink()
    for folder in (template.workspace(hermes), *(one.parent for one in ours)):
        with suppress(OSError):  # unless something else lives there
            folder.rmdir()
