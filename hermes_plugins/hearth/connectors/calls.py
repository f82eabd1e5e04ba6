"""A connector's tool between the gate and the sidecar, which holds the credentials and runs it."""

from typing import Any

from ..gate.addresses import canonical_url
from ..gate.connections import account_names, account_of
from ..identity.run import Run
from ..wire import connectors as wire
from ..wire.base import Tool
from ..wire.calls import Call, encode_arguments


def ask_sidecar(
    run: Run, how: Tool[wire.ConnectorCall, wire.ConnectorResult], tool: str, values: dict[str, Any]
) -> wire.ConnectorResult:
    url = values.get("url")
    canonical = canonical_url(url) if isinstance(url, str) else None
    call = wire.ConnectorCall(
        run_id=run.snapshot.run_id,
        tool=tool,
        arguments=encode_arguments(values),
        addresses_given=canonical is not None and run.situation().was_given(canonical),
    )
    return run.sidecar.call(how, call, wire.WAIT_SECONDS)


def described(
    call: Call, declared: wire.ConnectorTool, values: dict[str, Any], preview: wire.Preview | None
) -> Call:
    account = account_of(declared, values)
    assert account  # row 2 refuses a call that has none
    named_by = preview.order if preview and preview.order else declared
    return call.model_copy(
        update={
            "title": named_by.title,
            "labels": named_by.labels,
            "translations": declared.translations,
            "account": account.label,
            "pin": account.pin,
            "preview": preview,
        }
    )


def account_parameter(declared: wire.ConnectorTool | None) -> dict[str, Any]:
    """The argument that names an account, for someone who has several."""
    if declared is None or len(declared.accounts) < 2:
        return {}
    return {declared.account_argument: {"type": "string", "enum": account_names(declared)}}
