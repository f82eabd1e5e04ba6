"""The model's tools for watches."""

from typing import Any, Literal

from pydantic import Field

from ..gate.connections import account_names
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..wire import watches as wire
from ..wire.base import Speaker
from ..wire.connectors import CONNECTION_ARGUMENT
from . import accounts
from .report import REPORT


class _Watch(ToolArguments):
    action: Literal["start", "stop", "list"] = "start"
    sender: str = Field(
        default="", max_length=200, pattern=r"^[^\n]*$", description="Address or domain"
    )
    calendar: str = Field(default="", max_length=100, description="If they name one")
    account: str = ""


def _watch(run: Run, given: _Watch) -> dict[str, Any]:
    if given.action == "start":
        return _start(run, given)
    watches = run.sidecar.call(wire.LIST_WATCHES, Speaker(account=run.account)).watches
    listed = {"watching": [{"sender": one.source, "account": one.account} for one in watches]}
    if given.action == "list":
        return listed
    meant = [
        one
        for one in watches
        if one.source == _source(given) and given.account.casefold() in ("", one.account.casefold())
    ]
    for one in meant:
        stop = wire.ChangeWatch(**run.asker, id=one.id, active=False)
        run.sidecar.call(wire.CHANGE_WATCH, stop)
    if not meant:
        return {"error": "No watch has that sender."} | listed
    return with_receipt(run, {"status": "stopped"}, _source(given))


def _start(run: Run, given: _Watch) -> dict[str, Any]:
    watchable = {
        name.casefold(): (tool, declared.watch_filter, account.id)
        for tool, declared in run.snapshot.connector_tools.items()
        if declared.watch_filter
        for account, name in zip(declared.accounts, account_names(declared), strict=True)
        if account.own
    }
    meant = [one for name, one in watchable.items() if given.account.casefold() in ("", name)]
    if len(meant) != 1:
        return {"error": f"account: one of {', '.join(watchable) or 'none; connect mail first'}"}
    (tool, argument, connection), source = meant[0], _source(given)
    answer = accounts.read(run, tool, {CONNECTION_ARGUMENT: connection, argument: source})
    if answer is None:
        return {
            "error": "Not started. `sender` must be one address or domain, which a search of "
            "their mail can find. If it is one, the account could not be checked."
        }
    plan = wire.Plan(
        tool=tool,
        connection=connection,
        source=source,
        calendar=given.calendar,
        cursor=str(answer.get("cursor", "")),
    )
    typed = {word.strip(".,;:!?<>()\"'").removeprefix("@") for word in run.reading.typed.split()}
    first_hand = source in map(str.casefold, typed) and not run.snapshot.mark
    request = wire.StartWatch(run_id=run.snapshot.run_id, plan=plan, first_hand=first_hand)
    status = run.sidecar.call(wire.START_WATCH, request).status
    if status == "pending":
        return {"hearth": "pending"}
    if status == "already":
        return {"status": "That is watched already."}
    return with_receipt(run, {"status": "watching"}, source)


def _source(given: _Watch) -> str:
    return given.sender.casefold().removeprefix("@")


TOOLS: tuple[OwnTool[Any], ...] = (
    OwnTool(
        wire.TOOL,
        "Tell them whenever a sender mails them, and offer its dates and to-dos.",
        _Watch,
        _watch,
    ),
    REPORT,
)
