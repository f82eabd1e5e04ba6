"""Everything that `hearth doctor` checks, in order."""

from collections.abc import Iterator

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home
from hearth_sidecar.core.household import open_store
from hearth_sidecar.hermes.hermes_home import HermesHome

from . import models, upkeep
from .before_start import before_start
from .browser import browser
from .findings import INSTALL_AGAIN, MEND_THE_FILE, Finding
from .live import live
from .spaces import spaces
from .telegram import telegram


def examine(home: Home, wait: float) -> Iterator[Finding]:
    try:
        settings = home.settings()
    except OperatorError as error:
        fix = MEND_THE_FILE if home.installed else "Check HEARTH_HOME, or install."
        yield Finding("settings", "failed", str(error), fix)
        return
    yield from before_start(home)
    yield from upkeep.machine(home, settings)
    try:
        if not (settings.database_url or home.database.exists()):
            raise OperatorError(f"{home.database} is missing.")
        store = open_store(home)
    except OperatorError as error:
        yield Finding(
            "store", "failed", str(error), "If it is lost: `hearth restore --replace FILE`."
        )
        return
    try:
        yield Finding("store", "ok", "The master key opens the database.")
        yield from upkeep.household(store, settings)
        yield from models.checks(store, HermesHome.of(settings))
        yield spaces(home)
        yield browser(store)
        yield from telegram(settings)
        yield from live(store, settings, wait)
    except OperatorError as error:
        yield Finding("sidecar", "failed", str(error), INSTALL_AGAIN)
    finally:
        store.close()
