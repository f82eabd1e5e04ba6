"""Moving in and moving out."""

from pathlib import Path
from typing import Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from .person import print_invite
from .running import serve
from .shared import current_home, household

app = typer.Typer()

HermesHome = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Hermes's home. Alone, it installs in place.")
]
Profile = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Use this Hermes profile, and create it if new. "
        "Where profiles share a gateway, it lives in a home of its own, ~/.hermes-NAME.",
    ),
]
PublicUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="Where phones reach the approval page.")
]
PageHost = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        envvar="HEARTH_PAGE_HOST",
        help="Where the page listens. Default: what the public URL needs.",
    ),
]
BotToken = Annotated[
    str | None,
    typer.Option(metavar="TOKEN", envvar="HEARTH_BOT_TOKEN", help="The household's Telegram bot."),
]
Admin = Annotated[
    str | None, typer.Option(metavar="NAME", help="Add this admin, and print their invite.")
]
Yes = Annotated[bool, typer.Option("--yes", help="Ask nothing.")]


@app.command()
def install(
    hermes_home: HermesHome = None,
    profile: Profile = None,
    public_url: PublicUrl = None,
    page_host: PageHost = None,
    bot_token: BotToken = None,
    admin: Admin = None,
    yes: Yes = False,
) -> None:
    """Install Hearth into your Hermes. Safe to repeat."""
    from hearth_sidecar.ops.install import guide

    options = guide.Options(hermes_home, profile, public_url, page_host, bot_token, admin, yes)
    try:
        invitation = guide.move_in(current_home(), options)
    except typer.Abort:
        raise OperatorError("Stopped at a question. With --yes, install asks none.") from None
    if invitation:
        print("\nOnce both are running:")
        print_invite(invitation.name, invitation.link)


@app.command()
def up(
    hermes_home: HermesHome = None,
    profile: Profile = None,
    public_url: PublicUrl = None,
    page_host: PageHost = None,
    bot_token: BotToken = None,
    admin: Admin = None,
    yes: Yes = False,
) -> None:
    """Install if needed, then serve."""
    from hearth_sidecar.ops.install.installer import is_complete

    asked_for_more = any((hermes_home, profile, public_url, bot_token, admin))
    if asked_for_more or not is_complete(current_home()):
        install(hermes_home, profile, public_url, page_host, bot_token, admin, yes)
    serve()


@app.command()
def service(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: ~/.config/systemd/user.")
    ] = None,
) -> None:
    """Write systemd units for the sidecar and the gateway."""
    from hearth_sidecar.hermes import hermes_home
    from hearth_sidecar.ops.install import services

    home = current_home()
    for file in services.write(home, (out or services.usual_folder()).expanduser().absolute()):
        print(f"Wrote {file}")
    print("To start them now and at every boot:")
    if unit := services.unchecked_unit(hermes_home.HermesHome.of(home.settings())):
        print(f"  systemctl --user disable --now {unit}")
    print("  systemctl --user daemon-reload")
    print(f"  systemctl --user enable --now {' '.join(services.UNITS)}")
    print("  loginctl enable-linger")


@app.command()
def uninstall(
    export: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write everyone's export here, unasked.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Take Hearth out of Hermes, and undo what install changed."""
    from hearth_sidecar.app.people.export import files_of
    from hearth_sidecar.core.people import directory
    from hearth_sidecar.features.memory import export as exports
    from hearth_sidecar.ops.install import uninstaller

    home = current_home()
    uninstaller.check_possible(home)
    with household() as tx:
        files = {one.name: files_of(tx, one) for one in directory.everyone(tx)}
        operator, accounts = directory.operator(tx), directory.operator_accounts(tx)
    if not yes:
        kept = f", except {operator.name}'s own" if operator else ""
        print(f"Members lose access, and the chats since install are deleted for good{kept}.")
        typer.confirm("Uninstall?", abort=True)
    folder = (export or Path("hearth-export")).expanduser().absolute()
    for name, texts in files.items():
        question = f"Export {name}'s memories, contacts and records, unencrypted?"
        if texts and (export or (not yes and typer.confirm(question))):
            for ending, text in texts.items():
                print(f"Wrote {exports.save(folder, name, text, ending)}")
    for line in uninstaller.uninstall(home, accounts):
        print(line)
