"""Running and stopping the household."""

import sys

import typer

from .shared import current_home, household

app = typer.Typer()


@app.command()
def serve() -> None:
    """Run the sidecar."""
    # httpx does without its own command line, whose libraries would cost the sidecar 4 MB.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    from hearth_sidecar.app import server
    from hearth_sidecar.base import logs

    logs.start()
    server.serve(current_home())


@app.command()
def pause() -> None:
    """Stop every model call and tool call, for everyone."""
    _set_paused(True)
    print("Paused. From the next call on, nothing runs until `hearth resume`.")


@app.command()
def resume() -> None:
    """Lift a pause."""
    _set_paused(False)
    print("Resumed.")


def _set_paused(paused: bool) -> None:
    from hearth_sidecar.core.people import membership

    with household() as tx:
        membership.set_paused(tx, paused)
