"""Every match of a search as a CSV file, so that code does the counting."""

import csv
import uuid
from pathlib import Path

from . import views
from .account import Account
from .errors import Code, MailError
from .folders import Folders
from .imap import find, signed_in
from .reading import Query
from .stored import Mail, OpenFolder
from .views import Answer

MOST_MAILS = 5000
MOST_WITH_TEXT = 500
TEXT_BYTES = 500_000  # the text comes before the attachments

_COLUMNS = ["id", "date", "from", "to", "subject", "unread"]
_TEXT_COLUMNS = ["text", "text_may_be_cut"]


def export(account: Account, folder: str, query: Query, with_text: bool, output: str) -> Answer:
    if not output:
        raise MailError(Code.UNAVAILABLE, "The host gave no folder for files.")
    most, batch = (MOST_WITH_TEXT, 25) if with_text else (MOST_MAILS, 250)
    rows: list[list[object]] = []
    with signed_in(account) as client:
        opened = OpenFolder(client, Folders(client).named(folder or "INBOX").name)
        uids = find(client, query.criteria())
        if len(uids) > most:
            sentence = f"{len(uids)} mails match, and a file holds {most}. Export shorter periods."
            raise MailError(Code.TOO_LARGE, sentence)
        for start in range(0, len(uids), batch):
            mails = opened.fetch(uids[start : start + batch], TEXT_BYTES if with_text else 0)
            rows += map(_row, mails)
    columns = _COLUMNS + _TEXT_COLUMNS * with_text
    path = Path(output, f"{uuid.uuid4().hex[:8]}.csv")
    with path.open("x", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows([columns, *(map(_inert, row[: len(columns)]) for row in rows)])
    return {"path": str(path), "count": len(rows), "columns": columns}


def _row(mail: Mail) -> list[object]:
    return [
        mail.id,
        mail.date.isoformat(),
        views.sender_of(mail),
        ", ".join(mail.headers.people("To")),
        mail.headers.subject,
        mail.unread,
        mail.content.text,
        mail.partial,
    ]


def _inert(cell: object) -> object:
    """Anyone can send a mail, and a spreadsheet would run text that starts with `=`."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if is_formula else cell
