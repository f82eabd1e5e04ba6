"""`hearth worker` and `hearth research`. Questions and answers are for their owner, in chat."""

import signal
import sys
import threading
from datetime import UTC, datetime
from typing import Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import AsJson, household, installed_home, person_named, print_rows

app = typer.Typer(help="The research queue.", no_args_is_help=True)
worker_app = typer.Typer()


@worker_app.command()
def worker(
    once: Annotated[bool, typer.Option("--once", help="Do at most one job, and end.")] = False,
) -> None:
    """Answer queued research questions."""
    from hearth_sidecar.base import logs
    from hearth_sidecar.core.household import open_store

    logs.start()
    home, stop = installed_home(), threading.Event()  # no store is made without an install
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with home.as_a_worker():
        from .research_worker import every_job, one_job  # slow, so after the signals' handlers

        (one_job if once else every_job)(open_store(home), stop)


@app.command()
def token(
    name: str, revoke: Annotated[bool, typer.Option("--revoke", help="End their token.")] = False
) -> None:
    """Print a new token with which another MCP client reaches this person's queue."""
    from hearth_sidecar.features.research import tokens

    with person_named(name) as (tx, person):
        url = tx.store.home.settings().mcp_url
        if revoke and not tokens.revoke(tx, person):
            raise OperatorError(f"{person.name} has no token.")
        if not revoke and person.status != "active":
            raise OperatorError(f"{person.name} is disabled.")
        issued = "" if revoke else tokens.issue(tx, person)
    if revoke:
        print(f"{person.name}'s token no longer works.")
    else:
        print(issued)
        print(f"Send it as a bearer token to {url}. It replaces any other.", file=sys.stderr)


@app.command("list")
def list_jobs(
    limit: Annotated[int, typer.Option(min=1)] = 20,
    as_json: AsJson = False,
) -> None:
    """The latest jobs, without their questions or answers."""
    from sqlmodel import col, select

    from hearth_sidecar.core.people.tables import Person
    from hearth_sidecar.features.research.tables import ResearchJob

    newest = select(ResearchJob).order_by(col(ResearchJob.position).desc()).limit(limit)
    with household() as tx:
        rows = [
            {
                "id": job.id,
                "person": tx.get(Person, job.owner_id).name,
                "status": job.status,
                "attempts": job.attempts,
                "created": datetime.fromtimestamp(job.created_at, UTC).isoformat(
                    timespec="seconds"
                ),
            }
            for job in tx.db.exec(newest).all()
        ]
    print_rows(rows, as_json, "There are no research jobs.")


@app.command()
def cancel(job_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Cancel a job that has not ended."""
    from hearth_sidecar.features.research import jobs
    from hearth_sidecar.features.research.tables import ResearchJob

    with household() as tx:
        job = tx.db.get(ResearchJob, job_id)
        if job is None:
            raise OperatorError(f"There is no job {job_id!r}. See `hearth research list`.")
        if not jobs.cancel(tx, job):
            raise OperatorError(f"That job is {job.status} already.")
    print("Cancelled.")
