"""`hearth connector`."""

from pathlib import Path
from typing import Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from . import connector_oauth
from .shared import AsJson, household, print_rows

app = typer.Typer(help="The services that people may connect.", no_args_is_help=True)


@app.command()
def add(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="Or a built-in one, such as mail.")],
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A setting that it asks of you.")
    ] = None,
    executable: Annotated[
        str | None, typer.Option(metavar="PATH", help="What runs its server, if not Python.")
    ] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="Used once, if it lists no tools without."),
    ] = None,
) -> None:
    """Accept a connector's folder as it is now. Repeat after any change."""
    import json

    from hearth_sidecar.features.connectors import accepted, accepting, clients
    from hearth_sidecar.features.connectors.folder import built_in, load
    from hearth_sidecar.features.connectors.tables import Connector
    from hearth_sidecar.features.schedule import fixed_calls

    is_path = "/" in folder or not (built_in() / folder / "assistant.json").exists()
    path = (Path(folder) if is_path else built_in() / folder).expanduser().resolve()
    loaded = load(path)
    manifest = loaded.manifest
    with household() as tx:
        old = tx.db.get(Connector, manifest.id)
    kept = json.loads(old.operator_env) if old else {}
    settings = {name: kept[name] for name in manifest.operator_env if name in kept}
    program = executable or (old.executable if old else None)
    trial = _pairs(field) | connector_oauth.trial_sign_in(loaded)
    row = accepting.examine(path, program, settings | _pairs(env), trial)
    with household() as tx:
        if update := accepting.accept(tx, row):
            fixed_calls.carry_over(tx, update)
        has_client = clients.serving(tx, manifest)
    rows = [
        {"tool": name, "risk": one.policy.risk or "undeclared", "outbound": one.policy.outbound}
        for name, one in accepted.of(row).tools.items()
    ]
    print_rows(rows, False, "")
    print(f"Accepted {row.id}. People connect it by asking, or with /connect {row.id}.")
    if manifest.oauth and (provider := manifest.oauth.provider) and not has_client:
        print(f"For {provider} accounts, also run `hearth connector client {provider}`.")


app.command()(connector_oauth.client)


@app.command("list")
def list_connectors(as_json: AsJson = False) -> None:
    """List the accepted connectors."""
    from hearth_sidecar.features.connectors import accepted
    from hearth_sidecar.features.connectors.tables import Connection

    with household() as tx:
        rows = [
            {
                "id": one.manifest.id,
                "state": "ready" if one.unchanged else "changed",
                "tools": len(one.tools),
                "connections": len(tx.all(Connection, Connection.connector_id == one.manifest.id)),
                "folder": str(one.folder),
            }
            for one in accepted.all_accepted(tx)
        ]
    print_rows(rows, as_json, "None yet. Try `hearth connector add mail`.")


@app.command()
def new(connector_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Write a working connector to the folder ./ID."""
    from hearth_sidecar.features.connectors import skeleton

    skeleton.write(connector_id, Path(connector_id))
    print(f"Wrote {connector_id}/. Accept it with `hearth connector add ./{connector_id}`.")


@app.command()
def remove(connector_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Remove a connector, with everyone's credentials for it."""
    from hearth_sidecar.features.connectors import accepting
    from hearth_sidecar.features.connectors.tables import Connector

    with household() as tx:
        row = tx.db.get(Connector, connector_id)
        if row is None:
            raise OperatorError(
                f"There is no connector {connector_id!r}. See `hearth connector list`."
            )
        accepting.remove(tx, row)
    print(f"Removed {connector_id}.")


def _pairs(given: list[str] | None) -> dict[str, str]:
    if any("=" not in pair for pair in given or ()):
        raise OperatorError("--env and --field take NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in given or ())
