"""`hearth model-check`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import AsJson, current_home, household

if TYPE_CHECKING:
    from hearth_sidecar.hermes.hermes_models import Endpoint

app = typer.Typer()

_USUAL_TRIALS = 3


@app.command("model-check")
def model_check(
    quick: Annotated[bool, typer.Option("--quick", help="Ten jobs, once each.")] = False,
    trials: Annotated[
        int | None, typer.Option(min=1, max=20, metavar="N", help="Of each job. Default: 3.")
    ] = None,
    tier: Annotated[
        str | None, typer.Option(metavar="T", help="Check this tier's model instead.")
    ] = None,
    model_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Check a model at this OpenAI-style /v1 URL.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: yours, or the URL's first.")
    ] = None,
    job: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Only this job. Repeat it for more.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask about the cost.")] = False,
    as_json: AsJson = False,
) -> None:
    """Try your model on everyday jobs, in a throw-away household."""
    from hearth.wire.i18n import visible
    from hearth_sidecar.ops.demo.real_model import endpoint_at
    from hearth_sidecar.ops.model_check import checking, jobs, outside, results

    known = {one.id: one for one in jobs.all_jobs()}
    if unknown := set(job or ()) - set(known):
        raise OperatorError(f"There is no job {min(unknown)!r}. There are: {', '.join(known)}.")
    if tier and (model_url or model):
        raise OperatorError("--tier names a model already. Leave out --model-url and --model.")
    chosen = [one for one in known.values() if (one.id in job if job else one.quick or not quick)]
    docker, skipped = None, {}
    try:
        if any(one.space for one in chosen):
            docker = outside.borrowed_docker(current_home())
    except OperatorError as reason:
        skipped = {one.id: str(reason) for one in chosen if one.space}
        if not (chosen := [one for one in chosen if not one.space]):
            raise
    plan = chosen * (trials or (1 if quick else _USUAL_TRIALS))
    endpoint, hermes_command = (
        (endpoint_at(model_url, model), None) if model_url else _configured(tier, model)
    )
    _progress(f"Checking {endpoint.model} on {len(chosen)} jobs, in {len(plan)} trials.")
    _progress(checking.estimate(endpoint, plan).in_words())
    if not yes:
        if not sys.stdin.isatty():
            raise OperatorError("There is nobody to ask about the cost. Add --yes.")
        typer.confirm("Go on?", abort=True, err=True)
    done = []
    for trial in checking.run(endpoint, plan, hermes_command, docker):
        done.append(trial)
        _progress(f"{len(done)}/{len(plan)} {'✓' if trial.passed else '✗'} {trial.job}")
    total = results.summary(endpoint.model, done, skipped)
    if as_json:
        print(json.dumps(total, indent=2, ensure_ascii=False))
    else:
        failures = (visible(results.failure_in_words(one)) for one in done if not one.passed)
        print(*failures, results.summary_in_words(total), sep="\n\n")
    raise typer.Exit(0 if total["passed"] else 1)


def _configured(tier: str | None, model: str | None) -> tuple["Endpoint", Path]:
    from hearth_sidecar.features.ledger import tiers
    from hearth_sidecar.hermes.hermes_home import HermesHome
    from hearth_sidecar.hermes.hermes_models import endpoint_of

    hermes = HermesHome.of(current_home().settings())
    chosen = {"model": model} if model else {}
    if tier:
        with household(only_reading=True) as tx:
            choice = tiers.resolve(tx, tier)
        if not choice.model:
            raise OperatorError(f"{tier!r} is not on offer. See `hearth tier`.")
        chosen = {"model": choice.model} | ({"effort": choice.effort} if choice.effort else {})
    return endpoint_of(hermes).model_copy(update=chosen), Path(hermes.command)


def _progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
