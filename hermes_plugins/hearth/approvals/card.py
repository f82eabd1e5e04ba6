"""The card in chat, built from the stored calls alone."""

from collections.abc import Iterator

from ..chat.commands import rows
from ..chat.messages import Outgoing
from ..wire import card_layout, display, order_words
from ..wire.approvals import CardItem, CardView
from ..wire.browser import Handoff
from ..wire.i18n import quoted, say
from ..wire.orders import CARD_MINUTES
from ..wire.outbox import Button
from ..wire.people import Language

ALL = "all"  # `/yes all`, which only a card's own button can send

_SPANS_WITH_A_BUTTON = ("conversation", "month", "always")
_MAX_CALLS_WITH_TWO_BUTTONS = 3

_Numbered = list[tuple[int, CardItem]]


def render(card: CardView) -> Outgoing:
    language = card.language
    if handoff := card.items[0].call.handoff:
        return _handoff_card(card, handoff)
    waiting = [(n, item) for n, item in enumerate(card.items, 1) if item.state == "PENDING"]
    blocks = [_heading(card, len(waiting))]
    if card.from_watch:  # the news comes before the question
        blocks.insert(0, say(language, "card.from_watch", title=quoted(card.task)))
    elif card.task:
        blocks.append(say(language, "card.from_task", title=quoted(card.task)))
    link = [say(language, "card.link", link=card.link)] if card.link else []
    if len(card.items) > 1:
        blocks += [*_describe_several(card, waiting), "\n".join((*link, _expiry(card)))]
        answers = (say(language, "card.answer_item", number=n, code=one.code) for n, one in waiting)
        buttons = _buttons_for_several(waiting, language)
        return Outgoing("\n\n".join(blocks), buttons, without_buttons="\n".join(answers))
    item = card.items[0]
    is_in_heading = item.call.tool == "memory_remember" and not card.requester
    title = [] if is_in_heading else [display.call_title(item.call, language)]
    lines = [*title, *_details(card, item), _why(card, item)]
    if item.call.offers and (scope := display.scope_words(item.call.scope)):
        lines += [say(language, "card.scope"), quoted(scope)]
    typed_answers = [say(language, "card.answer", code=item.code)]
    if item.call.offers:
        typed_answers.append(say(language, "card.answer_longer", spans=", ".join(item.call.offers)))
    return Outgoing(
        "\n\n".join((*blocks, "\n".join(lines), "\n".join((*link, _expiry(card))))),
        tuple(item_buttons(item, 0, language)),
        without_buttons="\n".join(typed_answers),
    )


def item_buttons(item: CardItem, number: int, language: Language) -> Iterator[tuple[Button, ...]]:
    """The buttons of one call. `number` is 0 for the only call on a card."""
    suffix = "_item" if number else ""
    yield tuple(
        Button(label=say(language, f"card.{label}{suffix}", number=number), command=command)
        for label, command in (("approve", f"/yes {item.code}"), ("reject", f"/no {item.code}"))
    )
    for span in item.call.offers:
        if span in _SPANS_WITH_A_BUTTON:
            label = display.offer_words(span, item.call.scope, language)
            command = f"/yes {item.code} {span}"
            yield (Button(label=f"{number}. {label}" if number else label, command=command),)


def _handoff_card(card: CardView, handoff: Handoff) -> Outgoing:
    language, code = card.language, card.items[0].code
    what = [say(language, f"handoff.{handoff.need}"), quoted(handoff.host)]
    if card.requester:
        what.append(say(language, "handoff.for", name=card.requester))
    how = [say(language, "handoff.link", link=card.link)]
    if card.link_is_local:
        how.append(say(language, "handoff.local"))
    buttons = (
        Button(label=say(language, "handoff.done"), command=f"/yes {code}"),
        Button(label=say(language, "handoff.cancel"), command=f"/no {code}"),
    )
    text = "\n\n".join(("\n".join(what), "\n".join((*how, _expiry(card)))))
    return Outgoing(text, (buttons,), without_buttons=say(language, "card.answer", code=code))


def _heading(card: CardView, count: int) -> str:
    if order := card.items[0].call.order:  # alone on its card
        return say(card.language, f"order.{order.operation}")
    if card.requester:
        return say(card.language, "card.heading_for", name=card.requester)
    if all(item.call.kind == "memory" for item in card.items):
        return say(card.language, "card.heading_memory")
    if card.items[0].call.kind == "dream":
        return say(card.language, "card.heading_dream")
    return say(card.language, "card.heading_many" if count > 1 else "card.heading", count=count)


def _expiry(card: CardView) -> str:
    if card.items[0].call.order:
        return say(card.language, "order.expires", minutes=CARD_MINUTES)
    if card.open_until:
        return say(card.language, "card.open_until", time=card.open_until)
    editable = card_layout.can_be_changed(card)
    return say(card.language, "card.expires" if editable else "card.expires_plain")


def _buttons_for_several(waiting: _Numbered, language: Language) -> tuple[tuple[Button, ...], ...]:
    """On a long card, one rejects what is wrong and approves the rest."""
    pairs = [next(item_buttons(item, number, language)) for number, item in waiting]
    approve_all = Button(label=say(language, "card.approve_all"), command=f"/yes {ALL}")
    if len(pairs) <= _MAX_CALLS_WITH_TWO_BUTTONS:
        return (*pairs, (approve_all,)) if len(pairs) > 1 else tuple(pairs)
    reject_all = Button(label=say(language, "card.reject_all"), command=f"/no {ALL}")
    return (*rows([reject for _, reject in pairs], 2), (approve_all, reject_all))


def _describe_several(card: CardView, waiting: _Numbered) -> Iterator[str]:
    """A block for each call. What they all share is said once."""
    titles = [display.call_title(item.call, card.language) for _, item in waiting]
    reasons = [_why(card, item) for _, item in waiting]
    one_reason = len(set(reasons)) == 1
    if len(set(titles)) == 1 and one_reason and not any(i.call.destinations for _, i in waiting):
        yield "\n".join((titles[0], *_alike_calls(card, waiting)))
    else:
        for (number, item), title, why in zip(waiting, titles, reasons, strict=True):
            yield "\n".join(
                (f"{number}. {title}", *_details(card, item), *[why] * (not one_reason))
            )
    if one_reason:
        yield reasons[0]


def _alike_calls(card: CardView, waiting: _Numbered) -> Iterator[str]:
    fields = {number: display.fields(item.call, card.language) for number, item in waiting}
    first, *others = fields.values()
    common = set(first).intersection(*others)
    if any(common.issuperset(own) for own in fields.values()):  # each needs a line of its own
        common = set()
    yield from (card_layout.field_line(field) for field in first if field in common)
    for number, own in fields.items():
        for index, field in enumerate(field for field in own if field not in common):
            yield card_layout.field_line(field, "    " if index else f"{number}. ")


def _details(card: CardView, item: CardItem) -> Iterator[str]:
    call, language = item.call, card.language
    recipients, others = card_layout.field_groups(call, language)
    unshown = {destination.value: destination for destination in call.destinations}

    def note(value: str) -> str:
        return f"   ↳ {display.destination_note(unshown.pop(value), card.requester, language)}"

    for field in (*recipients, *others):
        yield card_layout.field_line(field)
        # Any other destination is listed again below, so that a long text cannot bury it.
        if field.value in unshown and (field in recipients or len(others) == 1):
            yield note(field.value)
    if call.order:
        yield from order_words.money_lines(call.order, language)
    if unshown:
        yield "\n" + say(language, "card.goes_to")
    for value in list(unshown):
        yield quoted(value)
        yield note(value)


def _why(card: CardView, item: CardItem) -> str:
    return say(card.language, "card.why", reason=display.reason(item.call, card.language))
