"""Keeps an import path of 0.1.0 working. The code is in `hermes_hearth_mail`."""

from hermes_hearth_mail.charsets import decode_raw_header, decode_text, decode_words, printable

__all__ = ["decode_raw_header", "decode_text", "decode_words", "printable"]
