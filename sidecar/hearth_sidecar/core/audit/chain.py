"""The audit chain. Each row's MAC covers the row before; the head lives outside the database."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sqlmodel import col, select

from hearth.wire.base import fingerprint
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tables import HOUSE

from .tables import AuditRow

_HEAD_LOST = "audit.head_lost"
# Frozen: rows written today must verify in every later release.
_SIGNED = (
    "seq", "at", "event", "person_id", "agent_id", "run_id",
    "tool", "rule", "approver_id", "channel", "subject",
)  # fmt: skip
_INSERT = f"INSERT INTO audit ({', '.join(_SIGNED)}, mac) VALUES ({'?, ' * len(_SIGNED)}?)"
_HEAD_BYTES = 200


class Link(NamedTuple):
    seq: int
    mac: str


@dataclass(frozen=True)
class Verification:
    rows: int
    problems: list[str]


def begin(tx: Transaction) -> None:
    _append(tx, _key(tx), [{"event": "household.created", "channel": "cli"}], Link(0, ""))


def record(tx: Transaction, event: str, **fields: str) -> None:
    record_all(tx, [{"event": event, **fields}])


def record_all(tx: Transaction, events: Sequence[dict[str, str]]) -> None:
    if not events:
        return
    newest, key = tx.sql("SELECT seq, mac FROM audit ORDER BY seq DESC LIMIT 1"), _key(tx)
    last = Link(*newest[0]) if newest else Link(0, "")
    head = _head_in(_read_head_line(tx), key)
    if head is None and "audit" not in tx.after_commit:
        last = _append(tx, key, [{"event": _HEAD_LOST}], last)
    elif head and head.seq > last.seq:
        last = head  # keep the gap that a cut left, or new rows would cover it up
    _append(tx, key, events, last)


def verify(tx: Transaction) -> Verification:
    line = _read_head_line(tx)  # first, or it could be ahead of a snapshot
    key = _key(tx)
    head = _head_in(line, key)
    problems: list[str] = []
    last, count = Link(0, ""), 0
    rows = select(AuditRow).order_by(col(AuditRow.seq)).execution_options(yield_per=1000)
    for row in tx.db.exec(rows):
        if row.seq != last.seq + 1:
            problems.append(f"{_span(last.seq + 1, row.seq - 1)} removed")
        elif row.mac != _mac(key, [getattr(row, name) for name in _SIGNED], last.mac):
            problems.append(f"row {row.seq} was edited or moved")
        elif head and row.seq == head.seq and row.mac != head.mac:
            problems.append(f"row {row.seq} is not the one that the head file names")
        if row.event == _HEAD_LOST:
            problems.append(f"the head file was lost before row {row.seq}; rows may be cut off")
        last, count = Link(row.seq, row.mac), count + 1
    if head is None:
        problems.append(f"the head file {tx.store.home.audit_head} is missing or altered")
    elif head.seq > last.seq:
        problems.append(f"{_span(last.seq + 1, head.seq)} cut off the end")
    return Verification(count, problems)


def _span(first: int, last: int) -> str:
    return f"row {first} was" if first >= last else f"rows {first} to {last} were"


def _key(tx: Transaction) -> str:
    return tx.subkey(HOUSE, "audit")


def _mac(key: str, values: list[object], previous: str) -> str:
    return fingerprint(key, json.dumps([previous, *values]))


def _append(tx: Transaction, key: str, events: Sequence[dict[str, str]], link: Link) -> Link:
    for fields in events:
        values = [link.seq + 1, float(tx.now), *(fields.get(name, "") for name in _SIGNED[2:])]
        link = Link(link.seq + 1, _mac(key, values, link.mac))
        tx.sql(_INSERT, *values, link.mac)
    tx.after_commit["audit"] = partial(_write_head, tx.store.home.audit_head, _head_line(key, link))
    return link


def _head_line(key: str, link: Link) -> str:
    return f"{link.seq:020} {link.mac} {fingerprint(key, f'head {link.seq} {link.mac}')}\n"


def _write_head(path: Path, line: str) -> None:
    # Fixed width and in place: a power cut leaves the old head or the new, and a late head is fine.
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        os.write(descriptor, line.encode())
    finally:
        os.close(descriptor)


def _read_head_line(tx: Transaction) -> str:
    try:
        with tx.store.home.audit_head.open("rb", buffering=0) as file:
            return file.read(_HEAD_BYTES).decode("latin-1").partition("\n")[0].rstrip("\r") + "\n"
    except OSError:
        return ""


def _head_in(line: str, key: str) -> Link | None:
    try:
        seq, mac, _ = line.split()
        link = Link(int(seq), mac)
    except ValueError:
        return None
    return link if line == _head_line(key, link) else None
