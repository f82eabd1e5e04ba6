"""Telling the ledger what a model call used, while Hermes gets on with the answer."""

import threading
import time

from ..identity.run import Run
from ..sidecar import Sidecar, Unavailable
from ..wire.ledger import METER, Meter

_LATER_ATTEMPTS = 60
_SECONDS_APART = 5


def report(run: Run, reading: Meter) -> None:
    """The run's next verdict waits for the first attempt, so a cap is overshot by one call."""
    metered = threading.Event()
    threading.Thread(target=_send, args=(run.sidecar, reading, metered), daemon=True).start()
    run.metered = metered


def _send(sidecar: Sidecar, reading: Meter, attempted: threading.Event) -> None:
    for _ in range(1 + _LATER_ATTEMPTS):
        try:
            sidecar.call(METER, reading)
            return
        except Unavailable:
            pass
        finally:
            attempted.set()
        time.sleep(_SECONDS_APART)
