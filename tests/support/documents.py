"""Small documents, written out by hand so that no parser reads its own writing."""

import io
import struct
import zipfile
from email.message import EmailMessage
from xml.sax.saxutils import escape

from PIL import Image

_OFFICE = "http://schemas.openxmlformats.org"
_RELATION = f"{_OFFICE}/officeDocument/2006/relationships"


def picture(kind, colour="red", size=(300, 400), **options):
    """A picture of one colour. As a PDF, it is a scan."""
    written = io.BytesIO()
    Image.new("RGB", size, colour).save(written, kind, **options)
    return written.getvalue()


def zipped(parts):
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return written.getvalue()


def _relations(kind, *targets):
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for number, target in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{listed}</Relationships>'


def paragraph(text, style=""):
    return f"<w:p><w:r><w:rPr>{style}</w:rPr><w:t>{escape(text)}</w:t></w:r></w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def docx(*blocks):
    body = f"<w:body>{''.join(blocks)}</w:body>"
    document = f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main">{body}</w:document>'
    return zipped(
        {
            "_rels/.rels": _relations("officeDocument", "word/document.xml"),
            "word/document.xml": document,
        }
    )


def xlsx(**sheets):
    """A cell is text, a number, `("date", serial)`, or the rest of its XML as bytes."""
    main = f'xmlns="{_OFFICE}/spreadsheetml/2006/main"'

    def cell(place, value):
        if isinstance(value, bytes):
            return f'<c r="{place}"{value.decode()}</c>'
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        style, number = (1, value[1]) if isinstance(value, tuple) else (0, value)
        return f'<c r="{place}" s="{style}"><v>{number}</v></c>'

    def sheet(rows):
        written = "".join(
            f'<row r="{n}">{"".join(cell(f"{chr(65 + i)}{n}", v) for i, v in enumerate(row))}</row>'
            for n, row in enumerate(rows, 1)
        )
        return f"<worksheet {main}><sheetData>{written}</sheetData></worksheet>"

    files = {f"worksheets/sheet{n}.xml": sheet(rows) for n, rows in enumerate(sheets.values(), 1)}
    listed = "".join(
        f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1)
    )
    styles = '<cellXfs count="2"><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>'
    book = f'<workbook {main} xmlns:r="{_RELATION}"><sheets>{listed}</sheets></workbook>'
    return zipped(
        {
            "_rels/.rels": _relations("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": book,
            "xl/_rels/workbook.xml.rels": _relations("worksheet", *files),
            "xl/styles.xml": f"<styleSheet {main}>{styles}</styleSheet>",
            **{f"xl/{name}": content for name, content in files.items()},
        }
    )


def xls(number):
    """One cell, in the container and the records of Excel 97."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def entry(name, kind, child, start, size):
        named = f"{name}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBBiii36xiQ", named, len(named), kind, 1, -1, -1, child, start, size
        )

    book, sheet = (record(0x809, struct.pack("<HH12x", 0x600, kind)) for kind in (5, 16))
    book += record(0x85, struct.pack("<IHBB4s", 40, 0, 4, 0, b"Fees")) + record(0xA)
    sheet += record(0x203, struct.pack("<6xd", number)) + record(0xA)
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10i", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    chain = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    entries = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    tables = head.ljust(512, b"\xff") + chain.ljust(512, b"\xff") + entries.ljust(512, b"\0")
    return tables + (book + sheet).ljust(4096, b"\0")


def letter(subject, sender="office@school.example", text="Please see the letter.", **attachments):
    """A mail. Each attachment's keyword is its name, with `_` for the dot."""
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = sender, "ana@home.example", subject
    mail.set_content(text)
    for name, data in attachments.items():
        mail.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return mail.as_bytes(policy=mail.policy.clone(linesep="\r\n"))
