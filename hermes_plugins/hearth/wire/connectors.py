"""Connectors, and each person's connections through them."""

from typing import Literal

from .base import Done, Speaker, Tool, Wire
from .languages import Translations
from .orders import Order
from .people import PersonView
from .policy import GrantSpan, Risk

# In a stored call's arguments: the connection that it uses. The connector never sees it.
CONNECTION_ARGUMENT = "hearth_connection"
CALL_SECONDS = 60
WAIT_SECONDS = 3 * CALL_SECONDS  # a start, a preview and the call itself


class Account(Wire):
    id: str
    label: str
    shared: bool = False
    own: bool = True  # otherwise a housemate wrote the label
    pin: str  # changes with the credentials and with the connector's files


class ConnectorTool(Wire):
    """A manifest's policy for one tool, with the accounts on which this run may use it."""

    title: str = ""
    risk: Risk | None  # None: undeclared, so it asks every time
    outbound: bool = False
    spans: tuple[GrantSpan, ...] = ()
    attended_only: bool = False
    only_verifies: bool = False  # the host's check of credentials, of no use to a model
    watch_filter: str = ""  # set on the tool that a watch polls: its argument for the source
    has_preview: bool = False
    opens_sites: bool = False  # in the person's browser, where they may be signed in
    labels: dict[str, str] = {}
    translations: Translations = {}  # of the title and the labels
    account_argument: str = "account"
    file_argument: str = ""  # a list of files in the space, which the call carries
    wordless: tuple[str, ...] = ()  # arguments such as times, which tell a housemate no words
    accounts: tuple[Account, ...] = ()


class Preview(Wire):
    """What a write would do, in the connector's words. A change in it voids the approval."""

    show: dict[str, str] = {}
    replaces: tuple[str, ...] = ()  # arguments, such as ids, that `show` puts in words
    recipients: tuple[str, ...] = ()
    version: str = ""
    order: Order | None = None  # only from a prepare tool
    part: str = ""  # what it writes to, where an account is shared by part
    shared: bool = False  # whether housemates read that part; set by the sidecar
    translations: Translations = {}  # of the labels in `show`; set by the sidecar
    picture: str = ""  # of a browser's page: a JPEG, in base64


class ConnectorCall(Wire):
    run_id: str
    tool: str
    arguments: str
    addresses_given: bool = False  # each that it opens was typed, or found by a search


class ConnectorResult(Wire):
    state: Literal["SUCCEEDED", "FAILED", "UNKNOWN"]
    text: str
    preview: Preview | None = None


class StoredCallRef(Wire):
    approval_id: str


class UndoCall(Speaker):
    id: str  # of the approval


UndoOutcome = Literal["done", "changed", "unreachable", "unknown"]


class UndoResult(Wire):
    outcome: UndoOutcome
    what: str


class ConnectionView(Wire):
    id: str
    connector: str
    title: str
    label: str
    state: str  # `ready`, `dead`, or `changed` while the operator has not accepted the folder
    owner: str  # empty for one's own
    shared: bool
    shareable: bool
    agents: tuple[str, ...]  # ids
    tools: dict[str, str]  # title -> `read`, `write` or `outbound`
    by_part: bool = False
    shared_parts: tuple[str, ...] = ()  # names


class Connections(Wire):
    connections: tuple[ConnectionView, ...]
    services: dict[str, str]  # id -> title
    housemates: tuple[PersonView, ...] = ()  # who would read what is shared


class StartConnecting(Speaker):
    connector: str


class ConnectLink(Wire):
    title: str
    link: str
    local: bool = False  # the household has no public address


class ChangeConnection(Speaker):
    id: str
    action: str  # `disconnect`, `share`, `unshare`, `attach` or `detach`
    agent: str = ""


class ChooseParts(Speaker):
    id: str
    action: Literal["list", "share", "unshare"] = "list"
    key: str = ""


class Part(Wire):
    """One thing in an account that can be shared by itself, such as a calendar."""

    key: str
    name: str
    shared: bool


class Parts(Wire):
    parts: tuple[Part, ...]
    reachable: bool  # otherwise, only the shared ones are known


READ_CONNECTOR = Tool("connector_read", ConnectorCall, ConnectorResult, "Run a READ tool.")
PREVIEW_CONNECTOR = Tool("connector_preview", ConnectorCall, ConnectorResult, "Preview a write.")
RUN_CONNECTOR = Tool("connector_run", StoredCallRef, ConnectorResult, "Run a stored call, once.")
UNDO_CONNECTOR = Tool("connector_undo", UndoCall, UndoResult, "Take back a write, once.")
LIST_CONNECTIONS = Tool("connections_list", Speaker, Connections, "What a person has connected.")
START_CONNECTING = Tool("connections_link", StartConnecting, ConnectLink, "A link to the form.")
CHANGE_CONNECTION = Tool("connections_change", ChangeConnection, Done, "Share, attach or end one.")
CHOOSE_PARTS = Tool("connections_parts", ChooseParts, Parts, "List, share or unshare its parts.")
