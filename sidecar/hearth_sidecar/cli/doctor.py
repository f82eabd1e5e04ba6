"""Proving that the guard is there."""

import json
import os
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import AsJson, current_home

if TYPE_CHECKING:
    from hearth_sidecar.ops.doctor.findings import Finding

app = typer.Typer()

_MARKS = {"ok": "✓", "warning": "!", "failed": "✗", "skipped": "-"}


@app.command()
def doctor(
    as_json: AsJson = False,
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="How long the plugin gets to answer.")
    ] = 20,
) -> None:
    """Check that the running household is protected."""
    from hearth_sidecar.ops.doctor.examination import examine

    findings = []
    for finding in examine(current_home(), wait):
        findings.append(finding)
        if not as_json:
            print(_line(finding), flush=True)
    if as_json:
        print(json.dumps([asdict(finding) for finding in findings], indent=2, ensure_ascii=False))
    if failed := [finding.check for finding in findings if finding.status == "failed"]:
        raise OperatorError(f"These checks failed: {', '.join(failed)}.")


@app.command()
def preflight() -> None:
    """Check that a gateway started now would be guarded."""
    from hearth_sidecar.ops.doctor.before_start import before_start

    for finding in before_start(current_home()):
        if finding.status == "failed":
            raise OperatorError(f"The gateway must not start. {finding.detail} {finding.fix}")
        if finding.status == "warning":
            print(_line(finding))
    print("Hermes loads the guard.")


@app.command()
def gateway() -> None:
    """Run `preflight`, then Hermes's gateway."""
    from hearth_sidecar.hermes.hermes_home import HermesHome

    preflight()
    hermes = HermesHome.of(current_home().settings())
    command = hermes.command_line("gateway", "run")
    sys.stdout.flush()
    os.execvpe(command[0], command, hermes.environment())


def _line(finding: "Finding") -> str:
    fix = f"\n{'':15}Fix: {finding.fix}" if finding.fix else ""
    return f"{_MARKS[finding.status]} {finding.check:<12} {finding.detail}{fix}"
