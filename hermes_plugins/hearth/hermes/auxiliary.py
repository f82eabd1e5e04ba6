"""Hermes's auxiliary model calls, such as compression and picture descriptions.

They pass no middleware, so they can be counted but not refused."""

import re
import sys
from collections.abc import Callable
from typing import Any

from ..wire.ledger import OtherCall, Tokens, new_entry_id
from . import internals
from .provider_errors import is_turned_away

HOOKS = ("pre_auxiliary_call", "post_auxiliary_call")


def has_hooks() -> bool:
    return all(map(internals.has_hook, HOOKS))


class AuxiliaryCalls:
    def __init__(self, report: Callable[[str, OtherCall], None]) -> None:
        """`report` is given the id of the call's turn, which is empty outside one."""
        self._report = report
        self._sizes: dict[tuple[Any, Any], int] = {}

    def pre_auxiliary_call(self, **given: Any) -> None:
        self._sizes[_attempt(given)] = int(given.get("approx_input_tokens") or 0)

    def post_auxiliary_call(self, **given: Any) -> None:
        size = self._sizes.pop(_attempt(given), 0)
        status = re.search(r"Error code: (\d{3})", given.get("error") or "")
        tokens = None
        if used := given.get("usage"):
            tokens = _tokens(used)
        elif not (status and is_turned_away(int(status[1]))):
            tokens = Tokens(input=size, estimated=True)
        call = OtherCall(
            entry_id=new_entry_id(),
            session_id=given.get("session_id") or "",
            model=given.get("response_model") or given.get("model") or "",
            provider=given.get("provider") or "",
            base_url=given.get("base_url") or "",
            tokens=tokens,
            failure=given.get("error_type") or "",
        )
        self._report(given.get("turn_id") or "", call)

    def follow_turn(self, turn_id: str) -> None:
        """On a Hermes without the hooks, stand between this turn and Hermes's own accounts."""
        accounting = sys.modules.get("agent.aux_accounting")
        current = internals.reach(accounting, "get_accounting_context")
        publish = internals.reach(accounting, "set_accounting_context")
        if has_hooks() or not (current and publish):
            return
        accounts, session_id = current() or (None, "")
        if accounts and not isinstance(accounts, _Accounts):
            publish(_Accounts(accounts, lambda call: self._report(turn_id, call)), session_id)


class _Accounts:
    """Stands in for Hermes's accounts: it reports each call, then passes it on to them."""

    def __init__(self, original: Any, report: Callable[[OtherCall], None]) -> None:
        self._original, self._report = original, report

    def record_auxiliary_usage(self, session_id: str, task: str, **used: Any) -> None:
        call = OtherCall(
            entry_id=new_entry_id(),
            session_id=session_id,
            model=used.get("model") or "",
            provider=used.get("billing_provider") or "",
            base_url=used.get("billing_base_url") or "",
            tokens=_tokens(used),
        )
        self._report(call)
        self._original.record_auxiliary_usage(session_id, task, **used)


def _attempt(given: dict[str, Any]) -> tuple[Any, Any]:
    return given.get("api_request_id"), given.get("started_at")


def _tokens(used: dict[str, Any]) -> Tokens:
    fresh, read, written, output = (
        int(used.get(f"{kind}_tokens") or 0)
        for kind in ("input", "cache_read", "cache_write", "output")
    )
    return Tokens(input=fresh + read + written, cache_read=read, cache_write=written, output=output)
