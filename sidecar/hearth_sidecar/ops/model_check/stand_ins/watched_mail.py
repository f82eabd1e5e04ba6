"""A connector whose inbox is one file. The built-in ones that can be watched need a mail server."""

import json
import os
from email import message_from_string
from pathlib import Path

ID = "inbox"

_MANIFEST = {
    "schema": 2,
    "id": ID,
    "title": "Mail",
    "fields": [{"key": "file", "env": "INBOX_FILE", "label": "File"}],
    "verify": {"tool": "check_account"},
    "tools": {name: {"risk": "READ"} for name in ("check_account", "new_mail", "read")},
    "watch": {
        "tool": "new_mail",
        "filter": "sender",
        "items": "messages",
        "id": "id",
        "label": ["from", "subject"],
        "reads": ["read"],
    },
}
_SERVER = {"command": "python", "args": ["-m", __name__], "env": {"INBOX_FILE": "${INBOX_FILE}"}}


def write_folder(folder: Path) -> Path:
    (folder / ".claude-plugin").mkdir(parents=True)
    for name, content in {
        "assistant.json": _MANIFEST,
        ".mcp.json": {"mcpServers": {ID: _SERVER}},
        ".claude-plugin/plugin.json": {"name": ID},
    }.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def check_account() -> str:
    """Check the account."""
    return json.dumps({"account": "ana@home.example"})


def new_mail(sender: str, cursor: str = "") -> str:
    """Mail from an address or domain that arrived since the last answer's cursor."""
    mail = message_from_string(_inbox())
    now = "full" if mail["From"] else "empty"
    is_new = cursor == "empty" and is_from(_inbox(), sender)
    found = {"id": "1", "from": mail["From"], "subject": mail["Subject"]}
    return json.dumps({"messages": [found] if is_new else [], "cursor": now})


def read(id: str) -> str:
    """Read a mail."""
    return json.dumps({"id": id, "text": _inbox()})


def is_from(mail: str, sender: str) -> bool:
    return sender in message_from_string(mail).get("From", "")


def _inbox() -> str:
    return Path(os.environ["INBOX_FILE"]).read_text(encoding="utf-8")


if __name__ == "__main__":
    from mcp.server.mcpserver import MCPServer
    from mcp.types import ToolAnnotations

    server = MCPServer(ID)
    for tool in (check_account, new_mail, read):
        server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)(tool)
    server.run()
