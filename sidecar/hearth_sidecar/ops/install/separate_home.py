"""A Hermes home beside the operator's, for a Hermes that runs all its profiles in one gateway.

To Hermes it is another installation, with its own gateway, pairing store and service name."""

from collections.abc import Iterator
from contextlib import nullcontext

from dotenv import unset_key

from hearth.wire import ADMITTED_AS, TOKEN_FILE
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.files import read_text, write_private
from hearth_sidecar.base.home import Home
from hearth_sidecar.hermes.hermes_home import ORIGIN_FILE, HermesHome, Origin

from . import borrowing, obstacles

# Some versions allow an OS user one gateway, and look for it in this folder.
_LOCKS_VARIABLE = "HERMES_GATEWAY_LOCK_DIR"


def in_place_of(hermes: HermesHome) -> HermesHome:
    """Where a household that was meant for this home goes: `~/.hermes-NAME`, or the home itself."""
    if not hermes.profile:
        return hermes
    root = hermes.root.path
    path = root.with_name(f"{root.name}-{hermes.profile}")
    existing = HermesHome(path, hermes.command)
    if existing.origin and existing.origin.profile == hermes.path and not hermes.is_set_up():
        return existing
    if hermes.profiles_have_gateways():
        return hermes
    if path.exists() and any(path.iterdir()):
        raise OperatorError(f"The household's Hermes belongs in {path}. Move away what is there.")
    return HermesHome(path, hermes.command, Origin(profile=hermes.path, moved=hermes.is_set_up()))


def profile_to_move(hermes: HermesHome) -> HermesHome | None:
    if hermes.planned and hermes.planned.moved:
        return HermesHome(hermes.planned.profile, hermes.command)
    return None


def check_movable(profile: HermesHome) -> None:
    if obstacle := next(obstacles.in_settings(profile, profile.config().data), None):
        raise OperatorError(obstacle)
    must = f"The profile {profile.profile} must move out of your own Hermes"
    if profile.gateway_is_running():
        raise OperatorError(f"{must}. Stop its gateway first.")
    if profile.profile in profile.root.profiles_being_served():
        raise OperatorError(f"{must}, whose gateway runs it now. Stop that gateway first.")
    chosen = profile.root.path / "active_profile"
    if chosen.exists() and read_text(chosen).strip() == profile.profile:
        raise OperatorError(f"{must}. Run `hermes profile use default` first.")


def establish(home: Home, hermes: HermesHome) -> None:
    """Make or move the folder. The origin is written first, so an interruption can be resumed."""
    origin, operators = hermes.origin, hermes.operators
    if origin is None or operators is None:
        return
    if profile := profile_to_move(hermes):
        with home.to_ourselves("The profile must move") if home.installed else nullcontext():
            write_private(profile.path / ORIGIN_FILE, origin.model_dump_json())
            profile.path.rename(hermes.path)
    elif hermes.planned:
        hermes.path.mkdir(mode=0o700, exist_ok=True)
        write_private(hermes.path / ORIGIN_FILE, origin.model_dump_json())
    if _LOCKS_VARIABLE not in hermes.env():
        borrowing.copy_stored_keys(operators, hermes)
        hermes.add_variables({_LOCKS_VARIABLE: str(hermes.path / "gateway-locks")})


def shut_members_out(operators: HermesHome, operator_accounts: list[str]) -> list[str]:
    """In a shared gateway, Hearth 0.1.0 admitted its members to the operator's own agent."""
    if (operators.path / TOKEN_FILE).exists():  # then they are another household's
        return []
    admitted = {account for account, name in operators.paired().items() if name == ADMITTED_AS}
    if members := sorted(admitted - set(operator_accounts)):
        operators.call("revoke_senders", accounts=members)
    return members


def give_back(hermes: HermesHome) -> Iterator[str]:
    """Return a profile that was moved. Yields what became of the home."""
    origin = hermes.origin
    if origin and origin.moved and not origin.profile.exists():
        unset_key(hermes.env_file.resolve(), _LOCKS_VARIABLE)
        origin.profile.parent.mkdir(exist_ok=True)
        hermes = HermesHome(hermes.path.rename(origin.profile), hermes.command)
        (hermes.path / ORIGIN_FILE).unlink()
        yield f"Moved the profile back to {hermes.path}."
    if hermes.profile:
        yield f"The profile stays. `hermes profile delete {hermes.profile}` removes it."
    elif origin:
        yield f"{hermes.path} stays, with its copies of your API keys. You can delete it."
