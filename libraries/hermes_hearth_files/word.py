"""Word's .docx, through Mammoth, which keeps tables, lists, notes and struck-out words."""

import io
from contextlib import suppress
from typing import Any

import mammoth

from hermes_hearth_mail.html_text import html_to_text

from . import pictures, word_markup
from .archives import with_parts_edited
from .pages import Page, Unreadable, text_pages

_MIN_PICTURE_BYTES = 20_000  # smaller ones are logos and bullets
_TEXT_PARTS = ("word/document", "word/footnotes", "word/endnotes")


def pages(data: bytes) -> list[Page]:
    pasted: list[Page] = []

    def keep(image: Any) -> list[Any]:
        with suppress(OSError, Unreadable, mammoth.docx.files.InvalidFileReferenceError):
            with image.open() as file:
                content = file.read()
            if len(content) >= _MIN_PICTURE_BYTES:
                pasted.extend(pictures.pages(content))
        return []

    converted = mammoth.convert_to_html(
        io.BytesIO(with_parts_edited(data, _TEXT_PARTS, word_markup.readable)),
        convert_image=keep,
        include_embedded_style_map=False,
        external_file_access=False,
    )
    return text_pages(html_to_text(converted.value)) + pasted
