"""What a model call used goes with the next verdict, or by itself if none gets through."""

from contextlib import suppress
from queue import SimpleQueue

import pytest

from hearth.gate.limits import Allowance
from hearth.identity.run import Ruling, Run
from hearth.identity.typed import Reading
from hearth.ledger import metering
from hearth.sidecar import Sidecar, Unavailable
from hearth.wire.base import Done
from hearth.wire.ledger import METER, Meter
from hearth.wire.runs import Recorded
from support.gate import situation

READING = Meter(entry_id="e", model="m", tokens=None)


class Line(Sidecar):
    """In place of the network."""

    def __init__(self, takes_verdicts):
        self.takes_verdicts, self.verdicts, self.readings = takes_verdicts, [], SimpleQueue()

    def _exchange(self, tool, request, seconds):
        if tool is METER:
            self.readings.put(request)
            return Done(ok=True)
        if not self.takes_verdicts:
            raise ConnectionRefusedError
        self.verdicts.append(request)
        return Recorded(stale=None)


def after_a_model_call(line, verdicts):
    run = Run(line, "telegram:1", situation().snapshot, Reading(), Allowance(0), ())
    metering.report_with_verdict(run, READING)
    for _ in range(verdicts):
        with suppress(Unavailable):
            run.rule_on("web_search", lambda _: Ruling("allow", "6.read"))


def test_only_the_first_verdict_carries_the_reading():
    line = Line(takes_verdicts=True)

    after_a_model_call(line, verdicts=2)

    assert [verdict.usage for verdict in line.verdicts] == [READING, None]


@pytest.mark.parametrize("verdicts", [0, 1])
def test_a_reading_that_no_verdict_delivered_is_sent_alone(verdicts):
    line = Line(takes_verdicts=False)

    after_a_model_call(line, verdicts)

    assert line.readings.get(timeout=30) == READING
