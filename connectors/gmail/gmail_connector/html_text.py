"""Keeps an import path of 0.1.0 working. The code is in `hermes_hearth_mail`."""

from hermes_hearth_mail.html_text import html_to_text

__all__ = ["html_to_text"]
