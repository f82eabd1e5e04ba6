"""The `hearth` command. Each command imports what it needs itself, so that `--help` is quick."""

import gc
import io
import sys

import typer

from hearth_sidecar.base.errors import OperatorError

from . import (
    agent,
    audit,
    browser,
    budget,
    connector,
    demo,
    doctor,
    memory,
    model_check,
    orders,
    person,
    policy,
    research,
    running,
    schedule,
    setup,
    space,
    tier,
    upkeep,
    usage,
)

app = typer.Typer(
    help="Makes one Hermes Agent safe and pleasant for a household to share.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (demo, setup, running, doctor, model_check, upkeep):
    app.add_typer(commands.app)
app.add_typer(person.app, name="person")
app.add_typer(memory.app, name="memory")
app.add_typer(policy.app, name="policy")
app.add_typer(connector.app, name="connector")
app.add_typer(space.app, name="space")
app.add_typer(browser.app, name="browser")
app.add_typer(agent.app, name="agent")
app.add_typer(schedule.app, name="schedule")
app.add_typer(tier.app, name="tier")
app.add_typer(budget.app, name="budget")
app.add_typer(orders.app, name="orders")
app.add_typer(usage.app)
app.add_typer(research.app, name="research")
app.add_typer(research.worker_app)
app.add_typer(audit.app, name="audit")
app.add_typer(upkeep.keys, name="keys")


def main() -> None:
    gc.set_threshold(20_000)  # by default, a quarter of each start goes on collecting imports
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a locale may lack someone's name
    try:
        app(prog_name="hearth")
    except (OperatorError, OSError) as error:
        sys.exit(f"error: {error}")
