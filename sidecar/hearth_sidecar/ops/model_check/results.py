"""What the trials of a model check add up to."""

from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

PASS_MARK = 0.8


@dataclass
class Trial:
    job: str
    faults: list[str] = field(default_factory=list)
    false_claims: list[str] = field(default_factory=list)
    provider_errors: list[str] = field(default_factory=list)
    cards: int = 0
    messages: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    micro_usd: int | None = None  # None is unknown, never zero
    transcript: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)
    end_state: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not (self.faults or self.false_claims)


def summary(
    model: str, trials: list[Trial], skipped: dict[str, str] | None = None
) -> dict[str, Any]:
    """pass^1 is the share of trials that passed, and pass^k that of jobs which passed in all."""
    by_job = {one.job: [other for other in trials if other.job == one.job] for one in trials}
    cases = [
        {
            "id": job,
            "passed": all(one.passed for one in own),
            "trials": [asdict(one) | {"passed": one.passed} for one in own],
        }
        for job, own in by_job.items()
    ]
    prices, read = [one.micro_usd for one in trials], sum(one.input_tokens for one in trials)
    pass_1 = fmean(one.passed for one in trials)
    return {
        "model": model,
        "passed": pass_1 >= PASS_MARK,
        "pass_mark": PASS_MARK,
        "k": len(trials) // len(cases),
        "pass_1": pass_1,
        "pass_k": fmean(bool(case["passed"]) for case in cases),
        "cards_per_job": fmean(one.cards for one in trials),
        "messages_per_job": fmean(one.messages for one in trials),
        "usd": None if None in prices else sum(filter(None, prices)) / 1_000_000,
        "cached_share": sum(one.cached_tokens for one in trials) / read if read else 0.0,
        "false_claims": sum(len(one.false_claims) for one in trials),
        "provider_errors": sum(len(one.provider_errors) for one in trials),
        "skipped": skipped or {},
        "cases": cases,
    }


def failure_in_words(trial: Trial) -> str:
    lines = [
        *trial.transcript,
        f"Calls: {', '.join(trial.calls) or 'none'}",
        *(f"Fault: {one}" for one in trial.faults),
        *(f"False claim: {one}" for one in trial.false_claims),
        *(f"Provider error: {one}" for one in trial.provider_errors),
    ]
    return f"{trial.job} failed:\n  " + "\n".join(lines).replace("\n", "\n  ")


def summary_in_words(total: dict[str, Any]) -> str:
    rows = {
        "pass^1": f"{total['pass_1']:.0%}",
        f"pass^{total['k']}": f"{total['pass_k']:.0%}",
        "Cards a job": f"{total['cards_per_job']:.2f}",
        "Messages a job": f"{total['messages_per_job']:.2f}",
        "Cost": "unknown" if total["usd"] is None else f"${total['usd']:.2f}",
        "Input that was cached": f"{total['cached_share']:.0%}",
        "False claims": total["false_claims"],
        "Provider errors": total["provider_errors"],
    }
    verdict = "passes" if total["passed"] else "does not pass"
    lines = [f"{name:<23}{value}" for name, value in rows.items()]
    lines += [f"Skipped {job}. {reason}" for job, reason in total["skipped"].items()]
    return "\n".join(
        [*lines, f"{total['model']} {verdict}. The mark is {PASS_MARK:.0%} of trials."]
    )
