"""Setting the stage for a model, and running the jobs on it."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hearth.wire.ledger import Meter, Tokens
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.features.ledger import budgets, pricing
from hearth_sidecar.features.spaces.settings import SpaceSettings
from hearth_sidecar.hermes.hermes_models import Endpoint
from hearth_sidecar.ops.demo.stage import Stage
from hearth_sidecar.store.tables import HOUSE

from . import reply_log
from .jobs import Job
from .outside import Outside
from .playing import play
from .results import Trial

_CALLS_A_MESSAGE = 3
_TOKENS_A_CALL = Tokens(input=5000, output=200)
_CAP_TIMES_ESTIMATE = 5
_MAX_TRIALS_WITH_NO_ANSWER = 3


@dataclass(frozen=True)
class Estimate:
    calls: int
    tokens: int
    micro_usd: int | None

    def in_words(self) -> str:
        price = "Its price is not known"
        if self.micro_usd is not None:
            price = f"That is about ${self.micro_usd / budgets.USD:.2f} with no cache"
        return (
            f"It will make about {self.calls} model calls, of {self.tokens:,} tokens in all. "
            f"{price}. It stops spending at {_CAP_TIMES_ESTIMATE} times as much."
        )


def estimate(endpoint: Endpoint, jobs: list[Job]) -> Estimate:
    messages = [text for job in jobs for text in job.says if not text.startswith("/")]
    calls = _CALLS_A_MESSAGE * (len(messages) + sum(bool(job.arrives) for job in jobs))
    meter = Meter(entry_id="", model=endpoint.model, tokens=None, base_url=endpoint.base_url)
    price = pricing.micro_usd(meter, _TOKENS_A_CALL)
    tokens = calls * (_TOKENS_A_CALL.input + _TOKENS_A_CALL.output)
    return Estimate(calls, tokens, None if price is None else calls * price)


def run(
    endpoint: Endpoint, jobs: list[Job], hermes_command: Path | None, docker: SpaceSettings | None
) -> Iterator[Trial]:
    """Of the operator's, the stage gets only the endpoint, its key and the Docker engine."""
    with (
        tempfile.TemporaryDirectory(prefix="hearth-check-") as root,
        Stage(Path(root), hermes_command) as stage,
        closing(Outside(stage, docker)) as outside,
    ):
        replies = stage.add_plugin("reply-log", reply_log) / reply_log.LOG_NAME
        _install(stage, endpoint, estimate(endpoint, jobs))
        outside.add_connectors(jobs)
        stage.start()
        has_answered = False
        for number, job in enumerate(jobs, 1):
            yield (trial := play(stage, outside, replies, job))
            has_answered |= bool(trial.calls) or not trial.provider_errors
            if not has_answered and number == _MAX_TRIALS_WITH_NO_ANSWER:
                raise OperatorError(f"The provider gives no answer: {trial.provider_errors[-1]}")


def _install(stage: Stage, endpoint: Endpoint, expected: Estimate) -> None:
    route = endpoint.model_dump(include={"base_url", "api_key", "api_mode"})
    stage.config["custom_providers"] = [route | {"name": "checked"}]
    stage.config["model"] |= route | {"provider": "custom:checked", "default": endpoint.model}
    if endpoint.effort:
        stage.config["agent"] = {"reasoning_effort": endpoint.effort}
    stage.install()
    stage.add_person("Olga", 1001, "--role", "admin")  # who stays while the others come and go
    stage.share_mailbox("child")
    with stage.store.transaction() as tx:
        budgets.set_cap(tx, HOUSE, "day", "tokens", _CAP_TIMES_ESTIMATE * expected.tokens)
        for period in budgets.PERIODS if expected.micro_usd else ():
            most = _CAP_TIMES_ESTIMATE * (expected.micro_usd or 0)
            budgets.set_cap(tx, HOUSE, period, "micro_usd", most)
