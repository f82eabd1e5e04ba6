"""The MCP tools. Their docstrings are what the model reads."""

import json
import logging
import os
from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import ValidationError

from hermes_hearth_discovery.lookups import Lookups
from hermes_hearth_mail.zones import TimeZone

from . import (
    arrivals,
    checking,
    discovery,
    exporting,
    forwarding,
    marking,
    moving,
    new_folders,
    reading,
    sending,
    threads,
)
from .account import Account
from .composing import Attachment, Letter
from .errors import Code, MailError
from .ordering import Query
from .views import Answer

MAX_CHARACTERS = 100_000
MOST_CHARACTERS = MAX_CHARACTERS  # its name in 0.1.0
WRITES = ("draft", "move", "mark_read", "create_folder", "send", "reply", "forward")
NOBODY: list[str] = []  # a default that keeps the schema a plain list; never changed
NO_FILES = NOBODY

_Tool = Callable[..., str]

log = logging.getLogger(__name__)


class _MailServer(MCPServer[Any]):
    """Gives every failure the host's error format, the SDK's own included."""

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        # Models fill the arguments that they do not need with null.
        arguments = {key: value for key, value in arguments.items() if value is not None}
        try:
            await self._refuse_unknown(name, arguments)
            return await super().call_tool(name, arguments, context)
        except MailError as error:
            failure = error
        except ToolError as error:
            failure = _explain(name, error)
        text = json.dumps({"error": {"code": failure.code.name, "message": str(failure)}})
        return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)

    async def _refuse_unknown(self, name: str, arguments: dict[str, Any]) -> None:
        """The SDK would drop them, and so do something other than what the card showed."""
        for tool in await self.list_tools():
            known = tool.input_schema.get("properties", {})
            if tool.name == name and (unknown := arguments.keys() - known):
                raise MailError(Code.BAD_INPUT, f"There is no argument {min(unknown)[:40]!r}.")


def _explain(tool: str, error: ToolError) -> MailError:
    cause = error.__cause__
    if isinstance(cause, MailError):
        return cause
    if isinstance(error, UnexpectedToolError):
        log.error("%s failed with %s", tool, type(cause).__name__)  # its text may quote mail
        if tool in WRITES:
            return MailError(Code.OUTCOME_UNKNOWN, "The connector failed; this may have been done.")
        return MailError(Code.UNAVAILABLE, "The connector failed, so the mail was not checked.")
    if isinstance(cause, ValidationError):
        names = ", ".join(sorted({str(problem["loc"][0]) for problem in cause.errors()}))
        return MailError(Code.BAD_INPUT, f"Missing or of the wrong type: {names}.")
    return MailError(Code.BAD_INPUT, "There is no such tool.")


def build_server(
    environment: Mapping[str, str] = os.environ, lookups: Callable[[], Lookups] = Lookups
) -> MCPServer[Any]:
    server = _MailServer("mail", log_level="WARNING")
    output = environment.get("MAIL_OUTPUT_DIR", "")

    def tool(function: _Tool) -> _Tool:
        hints = ToolAnnotations(read_only_hint=function.__name__ not in WRITES)
        description = " ".join((function.__doc__ or "").split())
        server.add_tool(
            function, description=description, annotations=hints, structured_output=False
        )
        return function

    def preview_of(write: _Tool) -> Callable[[_Tool], _Tool]:
        """A preview is called with the arguments of its write, so it offers the same schema."""

        def register(preview: _Tool) -> _Tool:
            preview.__signature__ = signature(write)  # type: ignore[attr-defined]
            return tool(preview)

        return register

    def run(action: Callable[..., Answer], *arguments: object) -> str:
        answer = action(Account.from_environment(environment), *arguments)
        text = json.dumps(answer, ensure_ascii=False)
        if len(text) >= MAX_CHARACTERS:
            raise MailError(Code.TOO_LARGE, "The answer is too large to show; use a mail app.")
        return text

    @tool
    def find_servers() -> str:
        """Find the servers of the account's address."""
        address = environment.get("MAIL_ADDRESS", "").strip()
        return json.dumps(discovery.find_servers(address, lookups()))

    @tool
    def check_account() -> str:
        """Check that the account signs in."""
        return run(checking.check_account)

    @tool
    def list_folders() -> str:
        """List the mail folders."""
        return run(reading.list_folders)

    @tool
    def search(
        query: str = "",
        folder: str = "INBOX",
        sender: str = "",
        recipient: str = "",
        subject: str = "",
        since: str = "",
        before: str = "",
        unread: bool = False,
        limit: int = 10,
        offset: int = 0,
        time_zone: TimeZone = None,
    ) -> str:
        """Search one folder, newest first. query is plain words that must all occur, with no
        operators. Dates are YYYY-MM-DD. limit is at most 25."""
        wanted = Query(query, sender, recipient, subject, since, before, unread)
        return run(reading.search, time_zone, folder, wanted, limit, offset)

    @tool
    def export(
        query: str = "",
        folder: str = "INBOX",
        sender: str = "",
        since: str = "",
        before: str = "",
        with_text: bool = False,
        time_zone: TimeZone = None,
    ) -> str:
        """Like search, but writes every match to a CSV file, for totals."""
        wanted = Query(query, sender, "", "", since, before, False)
        return run(exporting.export, time_zone, folder, wanted, with_text, output)

    @tool
    def new_mail(sender: str, cursor: str = "", time_zone: TimeZone = None) -> str:
        """Mail from an address or domain that arrived since the last answer's cursor."""
        return run(arrivals.new_mail, time_zone, sender, cursor)

    @tool
    def read(id: str, offset: int = 0, time_zone: TimeZone = None) -> str:
        """Read a mail, leaving it unread."""
        return run(reading.read, time_zone, id, offset)

    @tool
    def attachment(id: str, number: int = 1) -> str:
        """Get one of read's attachments as a file. The first is number 1."""
        return run(reading.attachment, id, number, output)

    @tool
    def thread(id: str, offset: int = 0, time_zone: TimeZone = None) -> str:
        """Read the conversation that a mail belongs to."""
        return run(threads.thread, time_zone, id, offset)

    @tool
    def draft(
        subject: str,
        body: str,
        to: list[str] = NOBODY,
        cc: list[str] = NOBODY,
        bcc: list[str] = NOBODY,
        reply_to_id: str = "",
        time_zone: TimeZone = None,
    ) -> str:
        """Save a plain-text draft without sending it."""
        return run(sending.draft, Letter(to, cc, bcc, subject, body), reply_to_id)

    @tool
    def move(ids: list[str], folder: str, time_zone: TimeZone = None) -> str:
        """Move up to 25 mails from one folder to another, never to Trash or Junk."""
        return run(moving.move, ids, folder)

    @tool
    def mark_read(ids: list[str], unread: bool = False, time_zone: TimeZone = None) -> str:
        """Mark up to 25 mails as read, or as unread."""
        return run(marking.mark, ids, unread)

    @tool
    def create_folder(name: str) -> str:
        """Make a mail folder; Parent/Child nests it."""
        return run(new_folders.create_folder, name)

    @tool
    def send(
        to: list[str],
        subject: str,
        body: str,
        cc: list[str] = NOBODY,
        bcc: list[str] = NOBODY,
        attachments: list[str] = NO_FILES,
    ) -> str:
        """Send a new plain-text mail. Recipients are bare addresses. attachments are paths in
        the space."""
        return run(sending.send, Letter(to, cc, bcc, subject, body, Attachment.all_of(attachments)))

    @tool
    def reply(
        id: str,
        to: list[str],
        subject: str,
        body: str,
        cc: list[str] = NOBODY,
        bcc: list[str] = NOBODY,
        attachments: list[str] = NO_FILES,
        time_zone: TimeZone = None,
    ) -> str:
        """Reply to a mail. Take to from read's reply_to and, to reply to all, cc from its
        reply_all_cc."""
        return run(
            sending.send, Letter(to, cc, bcc, subject, body, Attachment.all_of(attachments)), id
        )

    @tool
    def forward(
        id: str, to: list[str], body: str = "", cc: list[str] = NOBODY, time_zone: TimeZone = None
    ) -> str:
        """Forward a mail with its attachments. body is a note above it."""
        return run(forwarding.forward, time_zone, id, Letter(to, cc, [], "", body))

    @preview_of(forward)
    def preview_forward(
        id: str, to: list[str], body: str, cc: list[str], time_zone: TimeZone
    ) -> str:
        """Show what forward would pass on."""
        return run(forwarding.preview_forward, time_zone, id, Letter(to, cc, [], "", body))

    @preview_of(mark_read)
    def preview_mark_read(ids: list[str], unread: bool, time_zone: TimeZone) -> str:
        """Show what mark_read would mark."""
        return run(marking.preview_mark, time_zone, ids, unread)

    @preview_of(create_folder)
    def preview_create_folder(name: str) -> str:
        """Check that the folder can be made."""
        return run(new_folders.preview_create_folder, name)

    @preview_of(draft)
    def preview_draft(reply_to_id: str, time_zone: TimeZone, **letter: Any) -> str:
        """Check a draft, and show what it answers."""
        Letter(**letter)
        return run(sending.preview_draft, time_zone, reply_to_id)

    @preview_of(send)
    def preview_send(attachments: list[str], **letter: Any) -> str:
        """Check that the mail could go."""
        return run(sending.preview_send, Letter(**letter))

    @preview_of(move)
    def preview_move(ids: list[str], folder: str, time_zone: TimeZone) -> str:
        """Show what move would do."""
        return run(moving.preview_move, time_zone, ids, folder)

    @preview_of(reply)
    def preview_reply(id: str, attachments: list[str], time_zone: TimeZone, **letter: Any) -> str:
        """Show what reply would answer."""
        return run(sending.preview_reply, time_zone, Letter(**letter), id)

    return server
