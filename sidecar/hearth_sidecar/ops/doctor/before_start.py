"""The checks that need nothing running: would a gateway started now be guarded?"""

from collections.abc import Iterator
from typing import Any

from hearth.wire import CONNECTION_FILE, TESTED_HERMES, TOKEN_FILE
from hearth.wire.install import ConnectionFile
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import read_text
from hearth_sidecar.base.home import Home, Settings
from hearth_sidecar.hermes import changes
from hearth_sidecar.hermes.hermes_home import HermesHome
from hearth_sidecar.ops.install import bundle, installer, review, services, template
from hearth_sidecar.ops.install.obstacles import obstacles

from .findings import GO_BACK, INSTALL_AGAIN, MEND_THE_FILE, Finding, attempt, some
from .trials import trials

_GO_BACK_AT_WORST = f"If installing again does not help, go back to Hermes {TESTED_HERMES}."
_ALSO_TESTED = ("0.21.5", "0.22.2")


def before_start(home: Home) -> Iterator[Finding]:
    settings = home.settings()
    hermes = HermesHome.of(settings)
    yield attempt("plugin files", lambda: _plugin_files(home, settings, hermes), INSTALL_AGAIN)
    yield attempt("config", lambda: _config(home, settings, hermes), MEND_THE_FILE)
    yield attempt("runtime", lambda: _runtime(hermes), MEND_THE_FILE)
    yield attempt("cron", lambda: _cron(hermes), MEND_THE_FILE)
    yield _workspace(hermes)
    try:
        loaded = hermes.call("load_the_guard")
    except OperatorError as error:
        yield Finding("plugin loads", "failed", str(error), _GO_BACK_AT_WORST)
        return
    yield (loads := _loads(loaded))
    if loads.status == "ok":
        yield from trials(home, hermes)
    offered = loaded["toolsets_without_plugin"]
    yield attempt("fallback", lambda: _fallback(offered, hermes), MEND_THE_FILE)
    yield _version(loaded["version"])


def _plugin_files(home: Home, settings: Settings, hermes: HermesHome) -> Finding:
    if outdated := bundle.outdated_files(hermes.path):
        raise OperatorError(f"The plugin's files are missing or changed: {some(outdated)}.")
    file = hermes.path / bundle.PLUGIN / CONNECTION_FILE
    try:
        connection = ConnectionFile.model_validate_json(read_text(file))
    except ValueError:
        connection = None
    if connection != bundle.connection(home, settings):
        raise OperatorError(f"{file} does not lead to this sidecar.")
    if read_text(hermes.path / TOKEN_FILE).strip() != home.mcp_token():
        raise OperatorError(f"{hermes.path / TOKEN_FILE} does not hold the sidecar's token.")
    return Finding("plugin files", "ok", "They are this release's.")


def _config(home: Home, settings: Settings, hermes: HermesHome) -> Finding:
    config = hermes.config().data
    wanted = installer.wanted(hermes, config, settings, home.doorbell_secret())
    lacking = [change.key for change in changes.apply(config, wanted) if change.value != {}]
    if keys := [".".join(key) for key in dict.fromkeys(lacking)]:
        detail = f"config.yaml no longer has Hearth's value for {some(keys)}."
        return Finding("config", "failed", detail, INSTALL_AGAIN)
    return Finding("config", "ok", "config.yaml has every value of the template.")


def _runtime(hermes: HermesHome) -> Finding:
    if obstacle := next(obstacles(hermes, hermes.config().data), None):
        detail, _, fix = obstacle.partition(". ")
        return Finding("runtime", "failed", f"{detail}.", fix)
    if hidden := review.hidden_variable(hermes):
        return Finding("runtime", "warning", hidden, "Save it as plain UTF-8.")
    if unit := services.unchecked_unit(hermes):
        detail = f"{unit} starts the gateway without checking for the guard."
        return Finding("runtime", "warning", detail, "Run `hearth service` and follow its steps.")
    return Finding("runtime", "ok", "Nothing makes Hermes go around plugins.")


def _cron(hermes: HermesHome) -> Finding:
    if jobs := list(hermes.active_jobs().values()):
        detail = f"Cron jobs are active, and their scripts run unguarded: {some(jobs)}."
        return Finding("cron", "warning", detail, "`hearth install` pauses them.")
    return Finding("cron", "ok", "No cron job of Hermes's is active.")


def _workspace(hermes: HermesHome) -> Finding:
    folder = template.workspace(hermes)
    if not folder.is_dir():
        return Finding("workspace", "failed", f"{folder} is missing.", INSTALL_AGAIN)
    if any(folder.iterdir()):
        detail = f"Anyone can read the files in {folder} with @file:."
        return Finding("workspace", "failed", detail, "Move them out.")
    return Finding("workspace", "ok", "The folder that @file: reads is empty.")


def _loads(loaded: dict[str, Any]) -> Finding:
    if loaded["error"]:
        detail = f"Hermes does not load the plugin: {loaded['error']}."
        return Finding("plugin loads", "failed", detail, INSTALL_AGAIN)
    if not loaded["refused"]:
        detail = "This Hermes lets a call past the plugin."
        return Finding("plugin loads", "failed", detail, GO_BACK)
    return Finding("plugin loads", "ok", "A fresh Hermes loads it and refuses a shell command.")


def _fallback(offered: dict[str, list[str]], hermes: HermesHome) -> Finding:
    listed = changes.section_at(hermes.config().data, ("platform_toolsets",))
    if unlisted := [platform for platform in offered if platform not in listed]:
        detail = f"Without the plugin, {some(unlisted)} would get Hermes's usual tools."
        fix = f"In config.yaml, add `{unlisted[0]}: [hearth, no_mcp]` under platform_toolsets."
        return Finding("fallback", "failed", detail, fix)
    if toolsets := sorted({name for names in offered.values() for name in names}):
        detail = f"Without the plugin, the model would still have these toolsets: {some(toolsets)}."
        fix = "Add those that you can spare to agent.disabled_toolsets."
        return Finding("fallback", "warning", detail, fix)
    return Finding("fallback", "ok", "Without the plugin, the model would have no tools.")


def _version(version: str) -> Finding:
    tested = (TESTED_HERMES, *_ALSO_TESTED)
    if version.partition(".post")[0] not in tested:
        detail = f"Hearth was tested with Hermes {some(tested)}, and this is {version}."
        return Finding("version", "warning", detail, f"If in doubt, go back to {TESTED_HERMES}.")
    return Finding("version", "ok", f"Hermes {version}.")
