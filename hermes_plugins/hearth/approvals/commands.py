"""/yes, /no and /grants."""

import unicodedata
from collections.abc import Iterable

from ..chat.commands import Asked, rows
from ..chat.messages import Outgoing
from ..wire import approvals as wire
from ..wire import display
from ..wire.base import Declined
from ..wire.i18n import quoted
from ..wire.languages import SOURCE_LANGUAGE, every_language_data, language_data, shipped
from ..wire.people import Language
from ..wire.policy import ALL_SPANS, LIST_GRANTS, NEVER_EXPIRES, REVOKE_GRANT, RevokeGrant
from .card import ALL, item_buttons

_PUNCTUATION = str.maketrans(dict.fromkeys(",.!~¡。、〜", " ") | {"’": "'"})


def yes(asked: Asked) -> Outgoing | None:
    """`/yes [CODE] [SPAN]` approves a card: without a code, the one replied to or the only one."""
    return _answer(asked, approve=True)


def no(asked: Asked) -> Outgoing | None:
    """`/no [CODE]` rejects a card, which is found as for `/yes`."""
    return _answer(asked, approve=False)


def grants(asked: Asked) -> Outgoing:
    """List your grants, with a button to revoke each."""
    verb, _, grant_id = asked.argument.partition(" ")
    if verb == "revoke":
        request = RevokeGrant(account=asked.account, id=grant_id.strip(), channel=asked.channel)
        asked.sidecar.call(REVOKE_GRANT, request)
        return asked.reply("grants.revoked")
    live = asked.sidecar.call(LIST_GRANTS, asked.speaker).grants
    if not live:
        return asked.reply("grants.none")
    lines, buttons = [asked.say("grants.heading")], []
    for number, grant in enumerate(live, 1):
        until = "grants.until_conversation" if grant.conversation_only else "grants.until"
        if grant.expires_at == NEVER_EXPIRES:
            until = "grants.until_revoked"
        title = display.tool_title(grant.tool, asked.person.language)
        lines.append(
            f"{number}. {title}, {asked.say(until, time=asked.local_time(grant.expires_at))}"
        )
        if scope := display.scope_words(grant.scope):
            lines.append(quoted(scope))
        buttons.append(asked.button("grants.revoke", f"/grants revoke {grant.id}", number=number))
    return Outgoing("\n".join(lines), rows(buttons))


def plain_answer(text: str, language: Language = SOURCE_LANGUAGE) -> bool | None:
    """Whether a reply to a card is simply a yes or a no, in any of Hearth's languages."""
    said = _plain(text)

    def is_among(words: Iterable[str]) -> bool:
        return said in map(_plain, words)

    if is_among(language_data(shipped(language), "language").get("no_answer", ())):
        return None
    for approve, kind in ((False, "no"), (True, "yes")):
        if any(is_among(data[kind]) for data in every_language_data("language").values()):
            return approve
    return None


def _plain(text: str) -> str:
    """A reply without its case, spacing, commas and full stops. A question mark stays."""
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_PUNCTUATION)
    return " ".join(folded.split())


def _answer(asked: Asked, approve: bool) -> Outgoing | None:
    """Answer a card. The sidecar's receipt is the reply."""
    words = asked.argument.lower().split()
    span = next((span for span in ALL_SPANS if span in words), None)
    whole_card = words == [ALL] and bool(asked.message_id)
    codes = [word.upper().removeprefix(wire.CODE_PREFIX) for word in words if word != span]
    request = wire.Answer(
        account=asked.account,
        approve=approve,
        channel=asked.channel,
        codes=() if whole_card else tuple(wire.CODE_PREFIX + code for code in codes),
        message_id=asked.message_id,
        grant=span if approve else None,
    )
    try:
        asked.sidecar.call(wire.ANSWER, request)
    except Declined as declined:
        if declined.message != "answer.which":
            raise
        return _which(asked)
    return None


def _which(asked: Asked) -> Outgoing:
    language = asked.person.language
    items = asked.sidecar.call(wire.LIST_WAITING, asked.speaker).items
    if not items:
        return asked.reply("answer.nothing")
    lines, buttons = [asked.say("answer.which")], []
    for number, item in enumerate(items, 1):
        lines += ["", quoted(display.summary(item.call, language))]
        lines.append(asked.say("card.answer_item", number=number, code=item.code))
        buttons.append(next(item_buttons(item, number, language)))
    return Outgoing("\n".join(lines), tuple(buttons), names_its_commands=True)
