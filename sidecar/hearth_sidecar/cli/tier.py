"""`hearth tier`."""

from typing import Annotated, Literal

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import AsJson, current_home, household, print_rows

app = typer.Typer(help="The models that people may choose.")

Effort = Annotated[
    Literal["minimal", "low", "medium", "high", "xhigh"] | None,
    typer.Option(help="Reasoning effort. Default: Hermes's own."),
]
Model = Annotated[str, typer.Argument(help="As Hermes's endpoint names it.")]
Try = Annotated[bool, typer.Option("--try/--no-try", help="Make one small call to it first.")]


@app.callback(invoke_without_command=True)
def tier(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_tiers(as_json)


@app.command("list")
def list_tiers(as_json: AsJson = False) -> None:
    """List the tiers and the allowed models."""
    from hearth.wire.ledger import TIERS
    from hearth_sidecar.features.ledger import tiers

    with household() as tx:
        names = dict.fromkeys((*TIERS, *(offered.name for offered in tiers.on_offer(tx))))
        rows = [tiers.resolve(tx, name).model_dump() for name in names]
    print_rows(rows, as_json, "")


@app.command("set")
def set_tier(
    name: Literal["fast", "balanced", "deep"],
    model: Model,
    effort: Effort = None,
    trial: Try = True,
) -> None:
    """Map a tier to a model."""
    _offer(name, model, effort, trial)


@app.command()
def allow(model: Model, effort: Effort = None, trial: Try = True) -> None:
    """Let people choose a model by name."""
    _offer(model, model, effort, trial)


@app.command()
def unset(name: Annotated[str, typer.Argument(help="A tier or an allowed model.")]) -> None:
    """Withdraw one. Whoever had chosen it is told to choose again."""
    from hearth_sidecar.features.ledger import tiers

    with household() as tx:
        if not tiers.resolve(tx, name).model:
            raise OperatorError(f"{name!r} is not on offer. See `hearth tier`.")
        tiers.withdraw(tx, name)
    print(f"Withdrew {name}.")


def _offer(name: str, model: str, effort: str | None, trial: bool) -> None:
    from hearth_sidecar.features.ledger import tiers

    if model.split() != [model]:
        raise OperatorError("A model's name is one word, such as gpt-5-mini.")
    if trial:
        _try(model, effort or "")
    with household() as tx:
        tiers.offer(tx, name, model, effort or "")
    print(f"{name} is on offer, from the next message on.")


def _try(model: str, effort: str) -> None:
    """Only a refusal stops the change: a provider that is down says nothing about the model."""
    from hearth.wire.i18n import one_line
    from hearth_sidecar.features.ledger import entries
    from hearth_sidecar.hermes.hermes_home import HermesHome
    from hearth_sidecar.hermes.hermes_models import try_one_call

    hermes = HermesHome.of(current_home().settings())
    try:
        trial = try_one_call(hermes, model, effort)
    except OperatorError as error:
        print(f"{model} was not tried. {error}")
        return
    with household() as tx:
        entries.meter_other(tx, trial.call)
    cause = one_line(f"{trial.call.failure}. {trial.error}", limit=500)
    if trial.refused:
        raise OperatorError(
            f"The provider refused {model}: {cause}\n"
            "Nothing was changed. Check the name and the effort, or add --no-try."
        )
    print(
        f"{model} gave no answer just now: {cause}" if trial.call.failure else f"{model} answers."
    )
