"""Excel and OpenDocument spreadsheets, through calamine. Each sheet is given as CSV."""

import csv
import io
import re
from datetime import datetime, time

from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

from .archives import with_parts_edited
from .pages import LOCKED, Page, Unreadable, text_pages

# calamine gives these cells as empty, so a total that failed would read as nothing to pay.
# Each is rewritten as the text that it holds.
_GAPS = (
    (re.compile(rb'(<c [^<>]*)\bt="e"'), rb'\1t="str"'),  # an error, such as #DIV/0!
    (  # a formula that no spreadsheet has worked out yet
        re.compile(rb'<c (r="\w+")(?![^<>]*t="str")[^<>]*><f>([^<]+)</f>(?:<v ?/>|<v></v>)?</c>'),
        rb'<c \1 t="str"><v>=\2</v></c>',
    ),
    (re.compile(rb' office:string-value=""(?= calcext:value-type="error")'), b""),
    (re.compile(rb"<text:tab ?/>"), b"\t"),  # which would join the words around it
)
_OLD_FORMAT_NOTE = " (an empty cell of an .xls may be an error such as #DIV/0!)"


def pages(data: bytes) -> list[Page]:
    if is_zipped := data.startswith(b"PK"):
        data = with_parts_edited(data, ("xl/worksheets/", "content"), _with_gaps_named)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise Unreadable(LOCKED) from None
    found = []
    for sheet in book.sheets_metadata:
        written = io.StringIO()
        rows = book.get_sheet_by_name(sheet.name).to_python()
        filled = (row for row in rows if any(cell != "" for cell in row))
        csv.writer(written, lineterminator="\n").writerows(map(_cell, row) for row in filled)
        hidden = "" if sheet.visible == SheetVisibleEnum.Visible else " (hidden)"
        note = "" if is_zipped else _OLD_FORMAT_NOTE
        found += text_pages(written.getvalue(), heading=f"Sheet: {sheet.name}{hidden}{note}\n")
    return found


def _with_gaps_named(part: bytes) -> bytes:
    for gap, text in _GAPS:
        part = gap.sub(text, part)
    return part


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # all that Excel itself shows, without binary fractions' noise
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
