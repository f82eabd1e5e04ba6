"""The check on people's browsers."""

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.features.browser import container, settings
from hearth_sidecar.features.connectors import accepted
from hearth_sidecar.store.database import Store

from .findings import Finding

_WITHOUT = "Nobody has a browser; the rest of Hearth works."


def browser(store: Store) -> Finding:
    with store.reading() as tx:
        driver = accepted.browser_driver(tx)
    try:
        current = settings.load(store.home)
        if current is None and driver is None:
            how = "With Docker, `hearth browser build` switches it on."
            return Finding("browser", "ok", f"Off. {_WITHOUT} {how}")
        if current is None:
            raise OperatorError(
                f"{driver and driver.manifest.id} is accepted, but the browser is off."
            )
        if lacking := settings.lacking_playwright():
            raise OperatorError(lacking)
        container.try_out(store.home, current)
        if driver is None or not driver.unchanged:
            raise OperatorError(
                "The connector `browse`, which drives it, is not accepted as it is."
            )
    except OperatorError as error:
        fix = (
            "Start Docker and run `hearth browser build`. "
            "Or run `hearth browser off` and `hearth connector remove browse`."
        )
        return Finding("browser", "warning", f"{error} {_WITHOUT}", fix)
    return Finding("browser", "ok", f"Chromium started in {current.image}.")
