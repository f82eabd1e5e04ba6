"""`hearth person`."""

import sys
from typing import Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from .choices import LanguageChoice, RoleChoice
from .shared import AsJson, household, person_named, print_rows

app = typer.Typer(help="The people of the household.", no_args_is_help=True)


@app.command()
def add(
    name: str,
    role: Annotated[
        RoleChoice | None, typer.Option(help="Default: admin for the first person, then member.")
    ] = None,
    account: Annotated[
        list[str] | None, typer.Option(metavar="PLATFORM:ID", help="May be repeated.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="TZ", help="Default: that of the first person.")
    ] = None,
    guardian: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Approves for a child. May be repeated."),
    ] = None,
    language: Annotated[
        LanguageChoice | None,
        typer.Option(help="Its code or name."),
    ] = None,
) -> None:
    """Add a person. Without an account, print an invite."""
    from hearth.wire import locales
    from hearth.wire.base import Declined
    from hearth.wire.languages import LANGUAGES, SOURCE_LANGUAGE
    from hearth_sidecar.app.people import invites
    from hearth_sidecar.core.people import directory, membership

    spoken = locales.named(language or SOURCE_LANGUAGE)
    if spoken is None:
        raise typer.BadParameter(f"{language!r} is not a language like {', '.join(LANGUAGES)}.")
    with household() as tx:
        others = directory.everyone(tx)
        try:
            zone = membership.checked_timezone(
                timezone or (others[0].timezone if others else "UTC")
            )
        except Declined:
            raise OperatorError(f"{timezone!r} is not a time zone like Europe/London.") from None
        person = membership.add_person(
            tx,
            name,
            role or ("child" if guardian else "member" if others else "admin"),
            timezone=zone,
            language=spoken,
            guardians=[directory.named(tx, one) for one in guardian or ()],
        )
        for one in account or ():
            membership.attach_account(tx, person, one)
        link = None if account else invites.create(tx, person)
    print(f"Added {person.name} ({person.role}).")
    if link:
        print_invite(person.name, link)


@app.command("list")
def list_people(as_json: AsJson = False) -> None:
    """List everyone."""
    from hearth_sidecar.core.people import directory

    with household() as tx:
        rows = [
            {
                "name": person.name,
                "role": person.role,
                "status": person.status,
                "halted": person.halted,
                "accounts": [account.id for account in directory.accounts(tx, person)],
                "timezone": person.timezone,
                "language": person.language,
                "guardians": [adult.name for adult in directory.guardians(tx, person)]
                if person.role == "child"
                else [],
            }
            for person in directory.everyone(tx)
        ]
    print_rows(rows, as_json, "Nobody yet. Run `hearth person add NAME`.")


@app.command()
def invite(name: str) -> None:
    """Print a new invite, for a first account or a further one."""
    from hearth_sidecar.app.people import invites

    with person_named(name) as (tx, person):
        if person.status != "active":
            raise OperatorError(f"{person.name} is disabled. Run `hearth person enable` first.")
        link = invites.create(tx, person)
    print_invite(person.name, link)


@app.command()
def link(name: str, account: Annotated[str, typer.Argument(metavar="PLATFORM:ID")]) -> None:
    """Join an account to a person, who confirms it if they already have one."""
    from hearth_sidecar.app.people import invites

    with person_named(name) as (tx, person):
        if person.status != "active":
            raise OperatorError(f"{person.name} is disabled. Run `hearth person enable` first.")
        linked = invites.link_account(tx, person, account)
    print("Linked." if linked else f"{person.name} has been sent a card to confirm it.")


@app.command()
def disable(name: str) -> None:
    """Shut a person out, and keep their data."""
    from hearth_sidecar.app.people import offboarding

    with person_named(name) as (tx, person):
        offboarding.disable(tx, person)
    print(f"Disabled {name}.")


@app.command()
def enable(name: str) -> None:
    """Let a disabled person back in."""
    from hearth_sidecar.app.people import offboarding

    with person_named(name) as (tx, person):
        offboarding.enable(tx, person)
    print(f"Enabled {name}.")


@app.command()
def remove(
    name: str, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False
) -> None:
    """Delete a person and destroy the key to their data."""
    from hearth_sidecar.app.people import offboarding

    if not yes and sys.stdin.isatty():
        print(f"{name} can first take everything along, by asking for an export in their chat.")
        typer.confirm(f"Destroy {name}'s memories for good?", abort=True)
    with person_named(name) as (tx, person):
        offboarding.remove(tx, person)
    print(f"Removed {name}, and destroyed their key.")


def print_invite(name: str, link: str) -> None:
    import segno

    if link.startswith("https://"):
        print(f"{name}'s invite works once, within 48 hours. Open or scan it on their phone:")
        segno.make(link).terminal(compact=True)
    else:
        print(f"{name}'s invite works once, within 48 hours. They send this to the bot:")
    print(link)
