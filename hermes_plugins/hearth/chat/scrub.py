"""What is taken out of a message before Hermes sees it."""

import re

from ..wire.approvals import CODE_ALPHABET, CODE_LENGTH, CODE_PREFIX, LINK_TOKEN_BYTES
from ..wire.people import INVITE_PREFIX

_CODE = rf"[2-9][{CODE_ALPHABET}]{{{CODE_LENGTH - 1}}}"
_SECRETS = re.compile(
    # A quote may end in the middle of a link.
    rf"(?:https?://\S{{1,300}}?)?/[ac]/[0-9a-f]{{12,}}"
    rf"|(?<![0-9a-f])[0-9a-f]{{{2 * LINK_TOKEN_BYTES}}}(?![0-9a-f])"
    rf"|{INVITE_PREFIX}[0-9a-f]{{12,}}"
    rf"|(?:(?<![a-z0-9]){CODE_PREFIX}|(?<=/yes )|(?<=/no )){_CODE}(?![a-z0-9])",
    re.IGNORECASE,
)
# Hermes would read the file, run git or fetch the URL, with no tool call.
REFERENCE = re.compile(r"(?<![\w/])@(?=(?:diff|staged)\b|(?:file|folder|git|url):)")


def scrubbed(text: str) -> str:
    return REFERENCE.sub("@ ", _SECRETS.sub("[removed]", text))
