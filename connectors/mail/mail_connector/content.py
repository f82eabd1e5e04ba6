"""Keeps an import path of 0.1.0 working, by adapting `email.message` to `hermes_hearth_mail`."""

from dataclasses import dataclass, field
from email.message import Message

import hermes_hearth_mail as reader


@dataclass
class Content:
    text: str = ""
    attachments: list[dict[str, str | int]] = field(default_factory=list)


def content_of(part: Message) -> Content:
    found = reader.content_of(reader.parse(part.as_bytes()))
    return Content(found.text, [one.listing for one in found.attachments])
