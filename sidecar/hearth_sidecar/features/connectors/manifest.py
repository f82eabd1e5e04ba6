"""assistant.json, schemas 1 and 2. A mistake in policy rejects it; a cosmetic one does not."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    WrapValidator,
    model_validator,
)

from hearth.wire.languages import Translations
from hearth.wire.orders import Operation
from hearth.wire.policy import ALL_SPANS, GRANT_SPANS, GrantSpan

from . import browser_keys
from .addresses import checked_endpoint

Category = Literal[
    "credential_rejected", "forbidden", "invalid_input", "unavailable", "outcome_unknown"
]
EnvName = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
ToolName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]{1,128}$")]
Endpoint = Annotated[str, AfterValidator(checked_endpoint)]

_LEAST_APPROVAL = {
    "READ": "none", "SENSITIVE": "required", "WRITE": "required",
    "DESTRUCTIVE": "always", "FINANCIAL": "always",
}  # fmt: skip
_STRICTNESS = ("none", "required", "always")
_LACKING = ("operator_secrets", "toolsets", "attachments", "event_watch", "snapshot")


def _or_dropped(empty: Callable[[], Any]) -> WrapValidator:
    def validate(value: Any, handler: Callable[[Any], Any]) -> Any:
        try:
            return handler(value)
        except ValueError:
            return empty()

    return WrapValidator(validate)


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Label = Annotated[str, Field(max_length=80, pattern=r"^[^\r\n]*$")]
Text = Annotated[str, _or_dropped(str)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Options(_Part):
    tool: ToolName
    items: str
    value: str
    label: str
    auto_select_single: StrictBool = False


class SharedParts(_Part):
    """How an account is shared by part, such as by calendar."""

    tool: ToolName  # lists the parts; the next three say where in its answer
    items: str
    value: str
    label: str
    env: EnvName  # empty for the owner; for anyone else, a JSON list of the parts that exist
    wordless: tuple[str, ...] = ()  # arguments that the server checks, and that hold no words


class WatchSource(_Part):
    """How to ask what is new. The tool also takes the `cursor` of its last answer."""

    tool: ToolName
    filter: str  # its argument that names the source, such as a sender
    items: str  # this and the next two say where in its answer
    id: str
    label: tuple[str, ...] = Field(min_length=1, max_length=4)
    reads: tuple[ToolName, ...] = Field(min_length=1)  # all that a run may use to read an item


class FormField(_Part):
    key: str = Field(pattern=r"^[a-z][a-z0-9_]{0,31}$")
    env: EnvName
    label: str = Field(min_length=1)
    description: Text = ""
    secret: StrictBool = False
    required: StrictBool = True
    pattern: Annotated[str, AfterValidator(_compiles)] | None = None
    options: Options | None = None
    advanced: StrictBool = False  # folded away


class Guide(_Part):
    """How to get a password at one provider."""

    link: Endpoint | None = None
    steps: tuple[str, ...] = Field(min_length=1)

    @property
    def site(self) -> str:
        return urlsplit(self.link or "").hostname or ""


class Setup(_Part):
    """A form in two steps, between which a tool finds the servers."""

    tool: ToolName
    asks: tuple[str, ...] = Field(min_length=1)  # the fields of the first step
    finds: tuple[str, ...] = Field(min_length=1)  # the advanced fields that name the servers
    guides: dict[str, Guide] = {}


class ToolPolicy(_Part):
    risk: Literal["READ", "SENSITIVE", "WRITE", "DESTRUCTIVE", "FINANCIAL"]
    approval: Literal["none", "required", "always"] | None = None
    title: Annotated[Label, _or_dropped(str)] = ""
    summary: Text = ""
    description: Text = ""
    grant: StrictBool | None = None
    outbound: StrictBool | None = None
    conversation_grant: StrictBool = False
    grant_until_revoked: StrictBool = False
    identifiers: tuple[str, ...] = ()  # Hearth masks nothing on a card, so it needs none
    arg_labels: Annotated[dict[str, Label], _or_dropped(dict)] = {}
    attended_only: StrictBool = False

    @property
    def needs(self) -> str:
        return self.approval or _LEAST_APPROVAL[self.risk]

    @property
    def is_free_read(self) -> bool:
        return self.needs == "none"

    @property
    def spans(self) -> tuple[GrantSpan, ...]:
        if self.needs != "required":
            return ()
        if self.grant is not False:
            return ALL_SPANS if self.grant_until_revoked else GRANT_SPANS
        return ("conversation",) if self.conversation_grant else ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        least, asks = _LEAST_APPROVAL[self.risk], self.needs == "required"
        mistakes = {
            f"approval: {self.risk} needs at least `{least}`": (
                _STRICTNESS.index(self.needs) < _STRICTNESS.index(least)
            ),
            "grant: goes only with `required`": self.grant is not None and not asks,
            "outbound: must be stated": asks and self.risk != "READ" and self.outbound is None,
            "outbound: needs `required` and `grant: false`": (
                self.outbound and not (asks and self.grant is False)
            ),
            "grant_until_revoked: needs `required`, and no `grant: false`": (
                self.grant_until_revoked and (not asks or self.grant is False)
            ),
            "conversation_grant: needs `required`, and no outbound": (
                self.conversation_grant and (not asks or self.outbound)
            ),
        }
        if mistake := next((words for words, made in mistakes.items() if made), None):
            raise ValueError(mistake)
        return self


class ErrorRule(_Part):
    category: Category
    recovery: Literal["recheck", "reconnect", "fix_input", "retry_later"] | None = None
    details: tuple[str, ...] = Field(default=(), max_length=4)
    retry_key: Any = None  # Hearth asks again for any call whose outcome was lost


class OAuth(_Part):
    authorize_url: Endpoint | None = None  # a remote server names these two itself
    token_url: Endpoint | None = None
    issuer: str = ""
    scopes: tuple[str, ...] = ()
    params: dict[str, str] = {}
    provider: str = ""  # names the household's client
    access_token_env: EnvName | None = None  # for a local server, with the household's client
    login_hint: str = ""  # the field with the account's address
    client_id: str = ""  # these three name the fields for a person's own client
    client_secret: str = ""
    refresh_token: str = ""

    @property
    def own_fields(self) -> set[str]:
        return {self.client_id, self.client_secret, self.refresh_token} - {""}


class Verify(_Part):
    tool: ToolName


class ScopeField(_Part):
    arg: str = Field(min_length=1)  # of each FINANCIAL tool, filled by the host
    field: str


ORDER_PROTOCOL = "hearth-ticket-v1"
# What 0.1.0 called it. In fos-assistant that is another exchange, told apart by its tools.
AMBIGUOUS_PROTOCOL = "approval-claim-v2"
FOREIGN_PROTOCOL_REASON = (
    "this connector is written for fos-assistant's exchange, which takes its ticket from the "
    f"environment and claims it over HTTP. Hearth serves only `{ORDER_PROTOCOL}`, in which the "
    "ticket is an argument and is redeemed over MCP, so no order would go through. "
    "See docs/money.md"
)


def _known_protocol(name: str) -> str:
    if name in (ORDER_PROTOCOL, AMBIGUOUS_PROTOCOL):
        return name
    if name.startswith("approval-claim-"):
        raise ValueError(FOREIGN_PROTOCOL_REASON)
    raise ValueError(f"must be `{ORDER_PROTOCOL}`")


class ExecutionGuard(_Part):
    protocol: Annotated[str, AfterValidator(_known_protocol)]
    prepare_tool: ToolName
    scope_fields: tuple[ScopeField, ...] = Field(min_length=1, max_length=8)
    operations: dict[ToolName, Operation] = Field(min_length=1, max_length=8)
    kinds: dict[ToolName, Literal["ORDER"]] = {}  # a conditional order would fire unattended


def _spelled_out(rule: Any) -> Any:
    return {"category": rule} if isinstance(rule, str) else rule


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True, serialize_by_alias=True)

    version: StrictInt = Field(alias="schema", ge=1, le=2)
    id: str = Field(pattern=r"^[a-z0-9][a-z0-9-]{0,63}$")
    title: str = Field(min_length=1)
    description: Text = ""
    fields: tuple[FormField, ...] = ()
    setup: Setup | None = None
    verify: Verify
    tools: dict[ToolName, ToolPolicy] = {}
    default_tool_policy: Literal["deny", "ask"] = "deny"
    errors: dict[
        Annotated[str, Field(pattern=r"^[A-Z][A-Z0-9_]{0,63}$")],
        Annotated[ErrorRule, BeforeValidator(_spelled_out)],
    ] = {}
    operator_env: tuple[EnvName, ...] = ()
    owner_output_env: EnvName | None = None
    owner_attachments_env: EnvName | None = None  # the folder with the files of `attaches`
    owner_browser_env: EnvName | None = None
    owner_browser_login_url: Annotated[Endpoint, Field(max_length=512)] | None = None
    owner_browser_origins: tuple[browser_keys.Origin, ...] = ()
    browser_driver: StrictBool = False  # it drives the browser, and others borrow that
    execution_guard: ExecutionGuard | None = None
    attaches: dict[ToolName, str] = {}  # a write, and its argument that lists files
    single_binding: StrictBool = False
    sandbox_required: StrictBool = False  # always met: no agent of Hearth's reaches the host
    headers: dict[str, str] = {}
    previews: dict[ToolName, ToolName] = {}
    undo: dict[ToolName, ToolName] = {}  # a write, and the tool that takes it back
    time_zone_argument: str = ""  # where a call leaves it out, the host gives the person's zone
    shareable: StrictBool = False
    shared_parts: SharedParts | None = None
    watch: WatchSource | None = None
    oauth: OAuth | None = None
    translations: Annotated[Translations, _or_dropped(dict)] = {}

    @property
    def helpers(self) -> set[str]:
        """The tools that the host calls by itself, which must therefore only read."""
        parts = [self.shared_parts.tool] if self.shared_parts else []
        watching = [self.watch.tool, *self.watch.reads] if self.watch else []
        return {*self._form_tools, *self.previewers.values(), *parts, *watching}

    @property
    def previewers(self) -> dict[str, str]:
        """For a tool that the model calls, the READ tool that fills its card."""
        guard = self.execution_guard
        return self.previews | ({guard.prepare_tool: guard.prepare_tool} if guard else {})

    @property
    def variables(self) -> list[str]:
        owners = (self.owner_output_env, self.owner_attachments_env, self.owner_browser_env)
        parts = self.shared_parts.env if self.shared_parts else None
        ours = filter(None, (*owners, parts, self.token_env))
        return [*(field.env for field in self.fields), *self.operator_env, *ours]

    @property
    def browser_hosts(self) -> list[str]:
        return list(map(browser_keys.host_and_port, self.owner_browser_origins))

    @property
    def token_env(self) -> str | None:
        return self.oauth.access_token_env if self.oauth else None

    @property
    def _form_tools(self) -> set[str]:
        choosing = (field.options.tool for field in self.fields if field.options)
        return {self.verify.tool, *choosing, *([self.setup.tool] if self.setup else [])}

    def policy_of(self, tool: str) -> ToolPolicy | None:
        if self.version != 1:
            return self.tools.get(tool)
        if tool in self.helpers:
            return ToolPolicy(risk="READ")
        return ToolPolicy(risk="WRITE", outbound=False, grant=False)

    @model_validator(mode="before")
    @classmethod
    def _nothing_lacking(cls, data: Any) -> Any:
        if isinstance(data, dict) and (lacking := [name for name in _LACKING if data.get(name)]):
            raise ValueError(f"{', '.join(lacking)}: Hearth does not have this feature")
        return data

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        keys, variables = [field.key for field in self.fields], self.variables
        if self.id in ("mcp", "hearth"):
            raise ValueError(f"id: `{self.id}` is reserved")
        if len(set(keys)) < len(keys) or len(set(variables)) < len(variables):
            raise ValueError("fields: each key and each env must be unique")
        if bool(self.tools) != (self.version == 2):
            raise ValueError("tools: schema 2 declares its tools, and schema 1 does not")
        for helper in sorted(self.helpers):
            if not ((policy := self.policy_of(helper)) and policy.is_free_read):
                raise ValueError(
                    f"tools.{helper}: a verify, options, preview or prepare tool must be READ"
                )
        if unknown := set(self.previews) - set(self.tools):
            raise ValueError(f"previews.{min(unknown)}: is not among the tools")
        if unknown := set(self.attaches) - set(self.tools):
            raise ValueError(f"attaches.{min(unknown)}: is not among the tools")
        self._check_undo()
        self._check_borrowing()
        if self.shared_parts and not self.shareable:
            raise ValueError("shared_parts: needs `shareable`")
        oauth, plain = self.oauth, {field.key for field in self.fields if not field.secret}
        if oauth and oauth.own_fields and len(oauth.own_fields & set(keys)) < 3:
            raise ValueError("oauth: client_id, client_secret and refresh_token must name fields")
        if oauth and oauth.login_hint and oauth.login_hint not in plain:
            raise ValueError("oauth.login_hint: must name a field that is not secret")
        if self.setup:
            self._check_setup(self.setup)
        if self.execution_guard:
            self._check_guard(self.execution_guard)
        return self

    def _check_setup(self, setup: Setup) -> None:
        plain = {field.key: field for field in self.fields if not (field.secret or field.options)}
        if not all(key in plain and not plain[key].advanced for key in setup.asks):
            raise ValueError("setup.asks: each must name a field that is not secret or advanced")
        if not all(key in plain and plain[key].advanced for key in setup.finds):
            raise ValueError("setup.finds: each must name an advanced field that is not secret")
        if any(field.advanced and field.required for field in self.fields):
            raise ValueError("setup: an advanced field cannot be required")

    def _check_borrowing(self) -> None:
        login, borrows = self.owner_browser_login_url, self.owner_browser_env is not None
        mistakes = {
            "owner_attachments_env: needs `attaches`, to say which files a call gets": (
                self.owner_attachments_env and not self.attaches
            ),
            "owner_browser_env: the other keys of the browser need it": (
                not borrows and (login or self.owner_browser_origins or self.browser_driver)
            ),
            "owner_browser_origins: must list every origin that the connector may reach": (
                borrows and not (self.browser_driver or self.owner_browser_origins)
            ),
            "owner_browser_login_url: must be a page at one of owner_browser_origins": (
                self.owner_browser_origins and not browser_keys.covers(self.browser_hosts, login)
            ),
            "browser_driver: only the connector `browse` drives the browser": (
                self.browser_driver and self.id != browser_keys.DRIVER
            ),
            "owner_browser_env: a browser is not shared, watched or used for orders": (
                borrows and (self.shareable or self.watch or self.execution_guard or self.undo)
            ),
        }
        if mistake := next((words for words, made in mistakes.items() if made), None):
            raise ValueError(mistake)

    def _check_undo(self) -> None:
        writes = {name for name, policy in self.tools.items() if policy.risk == "WRITE"}
        for write, undo in self.undo.items():
            if not {write, undo} <= writes or undo in self.undo:
                raise ValueError(f"undo.{write}: must map one WRITE tool to another")
            if self.tools[undo].outbound:
                raise ValueError(f"undo.{write}: a tap on Undo may send nothing out")
        for name, policy in self.tools.items():
            if policy.grant_until_revoked and name not in self.undo:
                raise ValueError(f"tools.{name}.grant_until_revoked: needs an entry in `undo`")

    def _check_guard(self, guard: ExecutionGuard) -> None:
        financial = {name for name, policy in self.tools.items() if policy.risk == "FINANCIAL"}
        plain = {field.key for field in self.fields if field.required and not field.secret}
        other_roles = {*self._form_tools, *self.previews, *self.previews.values()}
        mistakes = {
            "operations: each must be a FINANCIAL tool": not set(guard.operations) <= financial,
            "prepare_tool: must have no other role": guard.prepare_tool in other_roles,
            "scope_fields: each must name a required field that is not secret": any(
                one.field not in plain for one in guard.scope_fields
            ),
            "shareable: an account that moves money belongs to one person": self.shareable,
        }
        if mistake := next((words for words, made in mistakes.items() if made), None):
            raise ValueError(f"execution_guard: {mistake}")
