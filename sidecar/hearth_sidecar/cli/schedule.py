"""`hearth schedule`. What a task says is for its owner, in chat."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import AsJson, household, person_named, print_rows

app = typer.Typer(help="Scheduled tasks and checks.", no_args_is_help=True)


@app.command("list")
def list_schedules(as_json: AsJson = False) -> None:
    """Show whose tasks and checks run when."""
    from hearth_sidecar.core.people.tables import Person
    from hearth_sidecar.features.schedule.tables import Schedule

    with household() as tx:
        rows = [
            {
                "person": tx.get(Person, one.owner_id).name,
                "kind": one.kind,
                "cron": one.cron,
                "timezone": one.timezone,
                "state": one.state.lower(),
                "next": datetime.fromtimestamp(one.next_at, UTC).isoformat() if one.next_at else "",
            }
            for one in tx.all(Schedule, Schedule.state != "ARCHIVED", order=Schedule.created_at)
        ]
    print_rows(rows, as_json, "Nothing is scheduled.")


@app.command("import")
def import_jobs(
    name: str,
    job: Annotated[list[str] | None, typer.Option(help="Only the job of this name or id.")] = None,
    hermes_home: Annotated[
        Path | None, typer.Option(help="Where the jobs are, if not in Hearth's own Hermes.")
    ] = None,
) -> None:
    """Offer Hermes's paused cron jobs to a person, each on a card."""
    from hearth_sidecar.base.yaml_file import YamlFile
    from hearth_sidecar.features.schedule import importing

    with person_named(name) as (tx, person):
        hermes = hermes_home or Path(tx.store.home.settings().hermes_home)
        jobs = _paused_jobs(hermes / "cron" / "jobs.json", job or [])
        timezone = str(YamlFile(hermes / "config.yaml").data.get("timezone") or person.timezone)
        for one in jobs:
            try:
                importing.offer(tx, person, one, timezone)
                outcome = f"{person.name} gets a card."
            except importing.NotImportable as reason:
                outcome = f"Left out. {reason}"
            print(f"{one.get('name') or one.get('id')}: {outcome}")


@app.command("look-further")
def look_further(switch: Literal["on", "off"]) -> None:
    """Let a check take one more read-only look by itself, for people who agree to that."""
    from hearth_sidecar.core.audit import chain

    with household() as tx:
        tx.house.checks_may_look_further = switch == "on"
        chain.record(tx, "check.look_further", channel="cli", subject=switch)
    print(f"Looking further is {switch}.")


def _paused_jobs(file: Path, wanted: list[str]) -> list[dict[str, Any]]:
    try:
        stored = json.loads(file.read_bytes()) if file.exists() else []
        jobs = stored["jobs"] if isinstance(stored, dict) else stored
        paused = [job for job in jobs if job.get("state") == "paused"]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise OperatorError(f"{file} is not a list of Hermes's cron jobs.") from None
    chosen = [job for job in paused if not wanted or {job.get("id"), job.get("name")} & {*wanted}]
    if not chosen:
        raise OperatorError(f"{file} holds no {'such ' * bool(wanted)}paused job.")
    return chosen
