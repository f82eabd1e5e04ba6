"""Keeps an import path of 0.1.0 working, by adapting `email.message` to `hermes_hearth_mail`."""

from email.message import Message
from email.parser import BytesParser

from hermes_hearth_mail import headers


def parse(raw: bytes, *, headers_only: bool = False) -> Message:
    return BytesParser(policy=headers.Untouched()).parsebytes(raw, headersonly=headers_only)


class Headers(headers.Headers):
    def __init__(self, message: Message) -> None:
        super().__init__(message.raw_items(), next(filter(None, message.get_charsets()), ""))
