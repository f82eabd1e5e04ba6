"""The conversation that `hearth install` has with the operator."""

import os
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import typer

from hearth.wire.base import Declined
from hearth.wire.people import NAME
from hearth_sidecar.app.people import invites
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home, Settings, checked_url, url_option
from hearth_sidecar.core.household import open_store
from hearth_sidecar.core.people import directory, membership
from hearth_sidecar.features.memory.import_export import HERMES_FILES
from hearth_sidecar.hermes.hermes_home import HermesHome, find_command
from hearth_sidecar.hermes.telegram_bot import (
    PRIVACY_MODE_IS_ON,
    SWITCH_PRIVACY_MODE_OFF,
    TOKEN_VARIABLE,
    Bot,
)
from hearth_sidecar.store.database import Transaction

from . import borrowing, installer, new_profile, public_url, review, separate_home, services
from .ports import free_port

_USUAL_PROFILE = "hearth"
_UNGUARDED_NEIGHBOUR = (
    "Your own agent stays unguarded. It can read Hearth's key and the household's chats,\n"
    "unless Hearth and its Hermes run as an OS user of their own (docs/self-hosting.md)."
)
_NAME_RULE = "A name is up to 40 letters, digits and spaces."


@dataclass(frozen=True)
class Options:
    hermes_home: Path | None
    profile: str | None
    public_url: str | None
    page_host: str | None
    bot_token: str | None
    admin: str | None
    yes: bool


@dataclass(frozen=True)
class Invitation:
    name: str
    link: str


def move_in(home: Home, options: Options) -> Invitation | None:
    url = url_option("--public-url", options.public_url) if options.public_url else None
    if options.admin and not NAME.fullmatch(options.admin.strip()):
        raise OperatorError(f"--admin: {_NAME_RULE}")
    hermes = separate_home.in_place_of(_choose_hermes(home, options))
    installer.check_possible(home, hermes)
    creating, moving = new_profile.needs_creating(hermes), separate_home.profile_to_move(hermes)
    if creating and hermes.operators:
        new_profile.check_model(hermes.operators)
    if moving:
        separate_home.check_movable(moving)
        print(f"This Hermes runs all profiles in one gateway, so this one moves to {hermes.path}.")
    if hermes.operators and not home.installed:
        print(_UNGUARDED_NEIGHBOUR)
    if not (creating or home.installed):
        _agree_to_install_in_place(moving or hermes, options.yes)
    token = _choose_token(moving or hermes, options)
    if url is None and not (options.yes or home.installed):
        url = _ask_for_url()

    separate_home.establish(home, hermes)
    if creating:
        _create(hermes)
    if token:
        hermes.path.mkdir(parents=True, exist_ok=True)
        new_profile.save_token(hermes, token)
    settings = installer.install(home, hermes, url, options.page_host)
    print(f"\nInstalled in {hermes.path}. {_how_cards_are_decided(settings)}")
    if hermes.origin and services.rewrite(home):
        print("The service files now name it. Run `systemctl --user daemon-reload`.")
    _point_out(hermes, settings)
    return _meet_the_household(home, hermes, options)


def _create(hermes: HermesHome) -> None:
    new_profile.create(hermes)
    what = f"the profile {hermes.profile}" if hermes.profile else f"the Hermes home {hermes.path}"
    print(f"Created {what}, with your model, API keys and MCP servers.")
    theirs = hermes.operators.env() if hermes.operators else {}
    if left := sorted(theirs.keys() - hermes.env().keys() - {TOKEN_VARIABLE}):
        print(f"Not copied to {hermes.env_file}: {', '.join(left)}.")


def _choose_hermes(home: Home, options: Options) -> HermesHome:
    if home.installed and not (options.hermes_home or options.profile):
        before = HermesHome.of(home.settings())
        off_path = not shutil.which("hermes") and Path(before.command).exists()
        return before if off_path else HermesHome(before.path, find_command())
    path = options.hermes_home or Path(os.environ.get("HERMES_HOME") or "~/.hermes")
    hermes = HermesHome(path.expanduser().resolve(), find_command())
    if not hermes.path.is_dir():
        raise OperatorError(f"There is no Hermes home at {hermes.path}. Run `hermes model` first.")
    if options.profile:
        return new_profile.named(hermes.operators or hermes, options.profile)
    if options.hermes_home or hermes.origin or not (hermes.is_in_use() or hermes.profiles()):
        return hermes
    print(
        f"The Hermes in {hermes.path} is in use. Hearth can go into:\n"
        "  1. a new home with a bot of its own, which leaves your agent as it is (recommended)\n"
        "  2. this Hermes, in place, which loses its shell, cron jobs, skills and memory"
    )
    if options.yes or _ask_for_number(2) == 1:
        return new_profile.named(hermes.root, _USUAL_PROFILE)
    return hermes


def _agree_to_install_in_place(hermes: HermesHome, yes: bool) -> None:
    print(f"With Hearth in {hermes.path}, these stop working:")
    for line in review.what_stops(hermes):
        print(f"  - {line}")
    if (hermes.path / "SOUL.md").exists():
        print("Everyone's chats will see your SOUL.md, so keep private things out of it.")
    if not yes:
        typer.confirm("Install?", abort=True)


def _choose_token(hermes: HermesHome, options: Options) -> str | None:
    if options.bot_token:
        return new_profile.checked_token(hermes, options.bot_token)
    if options.yes or Bot.of(hermes):
        return None
    print("\nIn Telegram, send /newbot to @BotFather, and paste the token that it gives you.")
    while token := typer.prompt(
        "Bot token (none to skip)", "", show_default=False, hide_input=True
    ):
        try:
            return new_profile.checked_token(hermes, token)
        except OperatorError as error:
            print(error)
    return None


def _ask_for_url() -> str | None:
    choices = public_url.proposals(free_port(installer.USUAL_PAGE_PORT))
    lines = [f"{url} ({where})" for url, where in choices.items()]
    lines += ["an address of your own, such as a reverse proxy's", "nowhere: decide in the chat"]
    print("\nWhere can phones open the approval page?")
    for number, line in enumerate(lines, 1):
        print(f"  {number}. {line}")
    number = _ask_for_number(len(lines), default=1 if choices else len(lines))
    if number != len(choices) + 1:
        return [*choices, None, None][number - 1]
    while True:
        try:
            url = checked_url(typer.prompt("Address"))
        except ValueError as error:
            print(error)
            continue
        concern = public_url.concern(url)
        if concern is None or typer.confirm(f"{concern} Use it anyway?"):
            return url


def _ask_for_number(highest: int, default: int = 1) -> int:
    while not 1 <= (number := int(typer.prompt("Choose", default))) <= highest:
        print(f"Choose a number from 1 to {highest}.")
    return number


def _how_cards_are_decided(settings: Settings) -> str:
    if settings.card_links:
        return f"Approval links start with {settings.public_url}"
    return "Cards are decided in the chat.\nFor links too, run `hearth install --public-url URL`."


def _point_out(hermes: HermesHome, settings: Settings) -> None:
    if settings.card_links and (concern := public_url.concern(settings.public_url)):
        print(f"Warning: {concern}")
        for url, where in public_url.proposals(settings.page_port).items():
            print(f"  Try `hearth install --public-url {url}` ({where}).")
    if public_url.direct_port(settings.public_url) is None:
        print(f"Have your proxy forward it to http://127.0.0.1:{settings.page_port}")
    if hidden := review.hidden_variable(hermes):
        print(f"Warning: {hidden} Save it as plain UTF-8.")
    if commands := borrowing.missing_sign_ins(hermes):
        print("Sign-ins cannot be shared. Before you start, sign the household in:")
        print("\n".join(f"  {command}" for command in commands))
    try:
        hermes.call("version")  # an install from git prepares a new home's libraries now
    except OperatorError as error:
        print(f"Warning: {error}")
    if hermes.gateway_is_running():
        print("Warning: Hermes's gateway is running. Restart it, or it goes on as it was.")


def _meet_the_household(home: Home, hermes: HermesHome, options: Options) -> Invitation | None:
    username = _bot_username(hermes)
    with closing(open_store(home)) as store:
        with store.transaction() as tx:
            tx.house.telegram_bot = username or tx.house.telegram_bot
            people = directory.everyone(tx)
            accounts = [one.id for person in people for one in directory.accounts(tx, person)]
            own_accounts = directory.operator_accounts(tx)
        operators = hermes.operators
        if operators and (members := separate_home.shut_members_out(operators, own_accounts)):
            print(
                f"Warning: {', '.join(members)} could use your own agent, through a gateway that "
                "it shared\n  with the household. They are revoked there. Restart that gateway."
            )
        if strangers := review.senders_without_a_person(hermes, accounts):
            print(
                f"Hermes allows {', '.join(strangers)}, but Hearth answers only its people.\n"
                "  Invite each, or run `hearth person add NAME --account PLATFORM:ID`."
            )
        name = options.admin or (None if people or options.yes else _ask_for_admin())
        print("\nStart it with `hearth service`, or run `hearth serve` and `hearth gateway`.")
        if name is None:
            if not people:
                print("Then add yourself, as the admin: `hearth person add NAME`.")
            return None
        source = None if people else _memories_to_bring(hermes, options.yes)
        with store.transaction() as tx:
            invitation = _invite_admin(tx, name, _local_timezone(hermes))
            if source:
                directory.named(tx, name).import_from = str(source)
            return invitation


def _bot_username(hermes: HermesHome) -> str:
    bot = Bot.of(hermes)
    if bot is None:
        print(f"There is no Telegram bot yet. For one, set {TOKEN_VARIABLE} in {hermes.env_file}.")
        return ""
    try:
        username = bot.username()
        if bot.in_privacy_mode():
            print(f"{PRIVACY_MODE_IS_ON}\n  {SWITCH_PRIVACY_MODE_OFF}")
        return username
    except OperatorError as error:
        print(f"Warning: {error} Check {TOKEN_VARIABLE} in {hermes.env_file}.")
        return ""


def _ask_for_admin() -> str:
    while not NAME.fullmatch(name := str(typer.prompt("\nYour name, as the admin")).strip()):
        print(_NAME_RULE)
    return name


def _memories_to_bring(hermes: HermesHome, yes: bool) -> Path | None:
    homes = (hermes.path, (hermes.operators or hermes).path)
    source = next((h for h in homes if any((h / name).is_file() for name in HERMES_FILES)), None)
    question = "Bring along what Hermes remembers? You review it on a card once you have joined."
    return source if source and not yes and typer.confirm(question, default=True) else None


def _invite_admin(tx: Transaction, name: str, timezone: str) -> Invitation | None:
    person = directory.find_by_name(tx, name)
    if person is None:
        person = membership.add_person(tx, name, "admin", timezone=timezone)
    elif person.role != "admin" or person.status != "active":
        raise OperatorError(f"{person.name} is already here, and is not an active admin.")
    if directory.accounts(tx, person):
        return None
    return Invitation(person.name, invites.create(tx, person))


def _local_timezone(hermes: HermesHome) -> str:
    system = str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    for name in (hermes.config().data.get("timezone"), os.environ.get("TZ"), system):
        try:
            return membership.checked_timezone(str(name or "").removeprefix("Etc/"))
        except Declined:
            continue
    return "UTC"
