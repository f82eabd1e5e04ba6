"""Keeps an import path of 0.1.0 working. The code is in `hermes_hearth_mail`."""

import hermes_hearth_mail.html_text


def html_to_text(html: str) -> str:
    return hermes_hearth_mail.html_text.html_to_text(html)
