"""Telling the ledger what a model call used. A repeated reading counts once."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from ..identity.run import Run
from ..sidecar import Sidecar, Unavailable
from ..wire.ledger import METER, METER_OTHER, Meter, OtherCall

_LATER_ATTEMPTS = 60
_SECONDS_APART = 5
_VERDICT_SECONDS = 0.25  # a tool call's verdict follows its model call sooner, or not at all
_watcher = ThreadPoolExecutor(1, "hearth-meter")  # since starting a thread costs a millisecond


def report(run: Run, *readings: Meter) -> None:
    """`Run.wait_for_meter` waits for the first attempt, so a cap is overshot by one call."""
    run.metered = _send_behind(run.sidecar, readings)


def report_with_verdict(run: Run, reading: Meter) -> None:
    """Let the run's next verdict carry the reading, which saves a call and a commit each round."""
    due = time.monotonic() + _VERDICT_SECONDS

    def unless_carried() -> None:
        time.sleep(max(due - time.monotonic(), 0))
        if run.usage is reading:  # Hermes was interrupted, or the sidecar is down
            _send_behind(run.sidecar, [reading])

    run.usage = reading
    _watcher.submit(unless_carried)


def report_other(sidecar: Sidecar, run: Run | None, call: OtherCall) -> None:
    call = call.model_copy(update={"run_id": run.snapshot.run_id}) if run else call
    _send_behind(sidecar, [call])


def _send_behind(sidecar: Sidecar, readings: Sequence[Meter]) -> threading.Event:
    attempted = threading.Event()
    threading.Thread(target=_send, args=(sidecar, readings, attempted), daemon=True).start()
    return attempted


def _send(sidecar: Sidecar, readings: Sequence[Meter], attempted: threading.Event) -> None:
    for _ in range(1 + _LATER_ATTEMPTS):
        try:
            for reading in readings:
                if isinstance(reading, OtherCall):
                    sidecar.call(METER_OTHER, reading)
                else:
                    sidecar.call(METER, reading)
            return
        except Unavailable:
            pass
        finally:
            attempted.set()
        time.sleep(_SECONDS_APART)
