"""Reading files: each format, each way to fail, and the child process's limits."""

import asyncio
import io

import pytest
from PIL import Image

from hearth.wire.spaces import FILE_BYTES
from hearth_sidecar.features.files import held
from hearth_sidecar.features.files.parsing import parse
from hearth_sidecar.ops.demo.pdf import pdf
from hermes_hearth_files import formats, reading
from hermes_hearth_files.archives import with_parts_edited
from hermes_hearth_files.pages import Unreadable
from support.calendar_server import ics
from support.documents import docx, letter, paragraph, picture, table, xls, xlsx, zipped

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
TRIP = "UID:1\nSUMMARY:Trip\nDTSTART:20270303T090000Z"


def text_of(data, name, **more):
    return "\n".join(page["text"] for page in reading.read(data, name, **more)["pages"])


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.pdf", pdf("Fête: €12,50\nBring a hat"), "Fête: €12,50\nBring a hat"),
        ("misnamed.docx", pdf("Trip"), "Trip"),
        ("a.docx", docx(table(["Day", "What", "Cost"], ["3 May", "", "4"])), "3 May | | 4"),
        ("a.xlsx", xlsx(Fees=[["Swim, gala", 0.1 + 0.2, 12]]), 'Fees\n"Swim, gala",0.3,12'),
        ("a.xlsx", xlsx(A=[[1]], B=[[("date", 46449)]]), "Sheet: B\n2027-03-03"),
        ("a.xls", xls(12.5), "may be an error such as #DIV/0!)\n12.5"),
        ("a.txt", b"BMX club is on Friday", "BMX club"),
        ("a.ics", ics(TRIP).encode(), "Starts: 2027-03-03T18:00:00+09:00"),
        ("a.eml", letter("Trip", note_pdf=pdf("Bring a hat")), "note.pdf\nBring a hat"),
        ("a.eml", letter("Trip", note_pdf=pdf("x", locked=True)), "note.pdf\n[The file is locked"),
        ("a.txt", "학교 소풍\r\n3월".encode("utf-16"), "학교 소풍\n3월"),
        ("a.csv", "Fête;12,50".encode("cp1252"), "Fête;12,50"),
        ("a.csv", "날짜,내용\n3월 4일,소풍".encode("cp949"), "wrong.]\n날짜,내용\n3월 4일,소풍"),
        ("a.csv", "日付,内容\n3月4日,遠足です".encode("cp932"), "3月4日,遠足です"),
        ("a.txt", b"\x1b[31mBring\x1b[0m a hat\0 and a packed lunch", "Bring a hat and a"),
        ("a.html", b"<p>Trip &amp; lunch</p><script>x()</script>", "Trip & lunch"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_gives_its_text(name, data, expected):
    assert expected in text_of(data, name, zone="Asia/Seoul")


def test_a_cell_that_failed_or_was_never_worked_out_does_not_read_as_empty():
    failed, unworked = b' t="e"><f>1/0</f><v>#DIV/0!</v>', b"><f>A1*2</f><v></v>"
    blank, worked = b' t="str"><f>""</f><v></v>', b"><f>A1*3</f><v>12</v>"
    book = xlsx(Fees=[[4, failed, unworked, blank, worked]])
    assert text_of(book, "a.xlsx") == "Sheet: Fees\n4,#DIV/0!,=A1*2,,12"
    content = (
        '<office:document-content><table:table table:name="Fees"><table:table-row>'
        '<table:table-cell office:value-type="string" office:string-value=""'
        ' calcext:value-type="error"><text:p>#N/A</text:p></table:table-cell>'
        '<table:table-cell office:value-type="string"><text:p>3<text:tab/>4</text:p>'
        "</table:table-cell>"
        "</table:table-row></table:table></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    book = zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})
    assert text_of(book, "a.ods") == "Sheet: Fees\n#N/A,3\t4"


def test_a_hidden_sheet_says_so():
    def hide(part):
        return part.replace(b'name="Old"', b'name="Old" state="hidden"')

    book = with_parts_edited(xlsx(Fees=[[4]], Old=[[3]]), ("xl/workbook",), hide)
    assert text_of(book, "a.xlsx") == "Sheet: Fees\n4\nSheet: Old (hidden)\n3"


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


MENU = '<w:result w:val="1"/><w:listEntry w:val="Meat"/><w:listEntry w:val="Veg"/>'
HALF = "<f><num><r><t>1</t></r></num><den><r><t>a+b</t></r></den></f>"
RUBY = f"<w:ruby><w:rt>{run('えん')}</w:rt><w:rubyBase>{run('遠')}</w:rubyBase></w:ruby>"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f'<w:fldSimple w:instr="MERGEFIELD day">{run("4 May")}</w:fldSimple>', "4 May"),
        (f"<w:moveFrom>{run('3')}</w:moveFrom><w:moveTo>{run('4')}</w:moveTo>", "4"),
        (f'<w:dir w:val="rtl">{run("4 May")}</w:dir>', "4 May"),
        (f"<w:r>{RUBY}</w:r>{run('足')}", "遠足"),
        (f"{run(3)}<w:r><w:cr/></w:r>{run(4)}", "3\n4"),
        (f'{run(3)}<w:r><w:br w:type="page"/></w:r>{run(4)}', "3\n4"),
        (run("3 May", "<w:dstrike/>"), "[struck out: 3 May]"),
        (run(3, "<w:vanish/>") + run(4, '<w:vanish w:val="0"/>'), "[hidden: 3]4"),
        (f"<w:r><w:ffData><w:ddList>{MENU}</w:ddList></w:ffData></w:r>", "Veg"),
        (f'<oMathPara xmlns="urn:math"><oMath>{HALF}</oMath></oMathPara>', "1/(a+b)"),
    ],
)
def test_word_drops_and_joins_no_words(markup, expected):
    assert text_of(docx(f"<w:p>{markup}</w:p>"), "a.docx") == expected


def test_word_keeps_the_columns_beside_a_merged_cell_and_names_a_part_that_it_cannot_read():
    def merged(how):
        return f"<w:tc><w:tcPr>{how}</w:tcPr>{paragraph('')}</w:tc>"

    def row(first, *rest):
        return f"<w:tr>{first}{''.join(f'<w:tc>{paragraph(one)}</w:tc>' for one in rest)}</w:tr>"

    rows = row("", "Day", "Mon", "Tue", "Wed") + row(merged("<w:vMerge/>"), "Art", "PE", "Swim")
    rows += row(merged('<w:gridSpan w:val="2"/>'), "Trip", "Music")
    *lines, last = text_of(docx(f"<w:tbl>{rows}</w:tbl><w:altChunk/>"), "a.docx").splitlines()
    assert lines == ["Day | Mon | Tue | Wed", "| Art | PE | Swim", "| | Trip | Music"]
    assert "cannot be read" in last


@pytest.mark.parametrize(
    ("mode", "ground", "ink", "options"),
    [
        ("I;16", 50_000, 15_000, {"format": "PNG"}),
        ("L", 200, 60, {"format": "TIFF", "big_tiff": True}),
        ("RGBA", (0, 0, 0, 0), (255, 255, 255, 255), {"format": "PNG"}),
        ("RGBA", (0, 0, 0, 0), (0, 0, 0, 255), {"format": "PNG"}),
    ],
)
def test_a_pictures_writing_stands_out_from_its_ground(mode, ground, ink, options):
    scan, written = Image.new(mode, (80, 40), ground), io.BytesIO()
    scan.paste(Image.new(mode, (40, 40), ink))
    scan.save(written, **options)
    drawn = Image.open(io.BytesIO(reading.draw(written.getvalue(), "scan"))).convert("L")
    assert abs(drawn.getpixel((10, 20)) - drawn.getpixel((70, 20))) > 100


def test_a_date_struck_out_in_word_does_not_read_like_the_one_that_stands():
    struck = text_of(docx(paragraph("3 May", "<w:strike/>")), "a.docx")
    assert "3 May" in struck and struck != text_of(docx(paragraph("3 May")), "a.docx")


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.pdf", pdf("x", locked=True), "locked"),
        ("a.docx", OLD_OFFICE + "EncryptedPackage\0".encode("utf-16-le"), "locked"),
        ("a.doc", OLD_OFFICE + "WordDocument\0".encode("utf-16-le"), "old Office"),
        ("a.pdf", pdf("x")[:60], "damaged"),
        ("a.pdf", b"<html>Please sign in</html>", "damaged"),
        ("a.docx", docx(paragraph("x"))[:-40], "damaged"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<"}), "damaged"),
        ("a.txt", b"", "empty"),
        ("a.eml", b"just words", "no mail"),
        ("a.pptx", zipped({"ppt/slide.xml": "<a/>"}), "kind of file"),
        ("a.bin", bytes(range(256)), "kind of file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(name, data, reason):
    with pytest.raises(Unreadable, match=reason):
        reading.read(data, name)


def test_an_archive_that_unpacks_to_too_much_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 10_000)
    assert text_of(docx(paragraph("short")), "a.docx") == "short"
    with pytest.raises(Unreadable, match="too much"):
        reading.read(docx(paragraph("long" * 10_000)), "a.docx")


def test_paging_gives_every_line_once_and_names_a_page_that_is_not_there():
    lines = [f"Line {number} of the term's plan" for number in range(2000)]
    paged = pdf(*("\n".join(lines[start : start + 40]) for start in range(0, 2000, 40)))
    for name, data in (("a.txt", "\n".join(lines).encode()), ("a.pdf", paged)):
        read, first, total = [], 1, 1
        while first <= total:
            answer = reading.read(data, name, first)
            assert sum(len(page["text"]) for page in answer["pages"]) <= 12_000
            read += [line for page in answer["pages"] for line in page["text"].splitlines()]
            first, total = answer["pages"][-1]["number"] + 1, answer["total"]
        assert read == lines
        with pytest.raises(Unreadable, match=f"has {total}"):
            reading.read(data, name, first)


@pytest.mark.parametrize("kind", ["PDF", "PNG", "JPEG", "TIFF", "WEBP", "BMP"])
def test_a_scan_or_a_picture_is_drawn_for_vision(kind):
    data, name = picture(kind, "blue", (2400, 600)), f"a.{kind}"
    assert reading.read(data, name)["pages"] == [{"number": 1, "text": "", "pictured": True}]
    drawn = Image.open(io.BytesIO(reading.draw(data, name)))
    red, _, blue = drawn.getpixel((50, 50))
    assert (drawn.format, drawn.width) == ("JPEG", 2000) and blue > 200 > 50 > red
    assert not reading.read(pdf("Only words"), "a.pdf")["pages"][0]["pictured"]


def test_the_child_process_reads_a_file_and_is_held_to_its_limits():
    def parsed(data, name="a.pdf", **limits):
        return asyncio.run(parse(data, name, **limits))

    assert parsed(pdf("Trip")).pages[0].text == "Trip"
    assert "time or memory" in parsed(pdf("Trip"), seconds=0.001).error
    assert "larger than 25 MB" in parsed(bytes(FILE_BYTES + 1)).error
    poster = picture("PNG", size=(5000, 5000))
    assert parsed(poster, "a.png", draw=True).picture
    assert "too much" in parsed(poster, "a.png", draw=True, memory_bytes=150_000_000).error


def test_a_held_file_opens_only_for_its_reader_and_not_for_ever(monkeypatch):
    now = [0]
    monkeypatch.setattr(held, "MAX_HELD_BYTES", 10)
    files = held.HeldFiles(lambda: now[0])
    oldest, first = files.hold("ana", "a", b"123456"), files.hold("ana", "b", b"123456")
    assert files.get("ana", first).name == "b"
    assert files.get("ben", first) is files.get("ana", oldest) is None
    now[0] = held.MAX_HELD_SECONDS
    assert files.get("ana", first) is None
