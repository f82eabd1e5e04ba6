"""Keeps an import path of 0.1.0 working. The code is in `hermes_hearth_mail`."""

from hermes_hearth_mail import charsets


def decode_text(data: bytes, charset: str | None) -> str:
    return charsets.decode_text(data, charset or "")


def decode_header_text(value: str) -> str:
    return charsets.decode_words(value)


def without_controls(text: str) -> str:
    return charsets.printable(text)
