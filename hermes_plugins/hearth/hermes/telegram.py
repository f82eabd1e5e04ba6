"""Telegram's extras: literal text, buttons, and every update before Hermes batches it."""

import asyncio
import importlib
import logging
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from ..chat.messages import Inbound, Outgoing, Refused, split
from ..wire.contacts import ContactDetails
from ..wire.people import Address
from . import hidden_links
from . import telegram_layout as layout
from .session import account_of
from .telegram_arrivals import Arrivals, addresses_bot, has_oversized_file
from .telegram_members import change_in

log = logging.getLogger(__name__)

PLATFORM = "telegram"

_MESSAGE_LIMIT = 4000
_MORE_BUTTONS = "⋯"  # a keyboard cannot be sent without a text
_TOAST_LIMIT = 200
_MAX_FLOOD_WAIT_SECONDS = 60
_HANDLER_GROUP = -7  # ahead of Hermes's own, in group 0

Screen = Callable[[Inbound], Awaitable[bool]]
Tap = Callable[[Inbound], Awaitable[str]]


def can_send(adapter: Any) -> bool:
    return getattr(adapter, "_bot", None) is not None


def bot_name(adapter: Any) -> str:
    try:
        return str(adapter._bot.username)
    except (AttributeError, RuntimeError):  # not connected yet
        return ""


def listen(adapter: Any, screen: Screen, tap: Tap) -> None:
    """Put our handler on the adapter's application, unless it is there. A reconnect drops it."""
    application = getattr(adapter, "_app", None)
    if application is None or _HANDLER_GROUP in application.handlers:
        return
    extension = importlib.import_module("telegram.ext")
    arrivals = Arrivals()

    async def first_look(update: Any, _context: Any) -> None:
        try:
            taken = await _take(update, bot_name(adapter), arrivals, screen, tap)
        except Exception:
            log.exception("Hearth dropped a Telegram update")
            taken = True
        if taken:
            raise extension.ApplicationHandlerStop

    application.add_handler(extension.TypeHandler(object, first_look), group=_HANDLER_GROUP)


def inbound_of_event(event: Any, adapter: Any) -> Inbound:
    """Read Hermes's batched event. Only its first message has sender flags to vouch for."""
    first = _inbound(event.raw_message, bot_name(adapter))
    whole = replace(first, text=event.text or "", forwarded=True)
    return whole if whole.command != first.command else first


def drop_mention(event: Any) -> None:
    """Remove the bot's name, which newer Hermes leaves in a message that names others too."""
    if event.text:
        event.text = _without_mention(event.text, event.raw_message.get_bot().username)


async def send(adapter: Any, to: Address, message: Outgoing) -> list[str]:
    fits = layout.can_be_buttons(message.buttons)
    texts = split(message.text if fits else message.with_buttons_as_text(), _MESSAGE_LIMIT)
    first, *further = layout.keyboards(message.buttons if fits else ()) or [[]]
    sent = []
    for number, text in enumerate(texts, 1):
        last = number == len(texts)
        part = replace(message, text=text, quiet=message.quiet or not last)
        sent += await _send_part(adapter._bot, to, part, first if last else ())
    for rows in further:
        part = replace(message, text=_MORE_BUTTONS, quiet=True)
        sent += await _send_part(adapter._bot, to, part, rows)
    return sent


async def _send_part(
    bot: Any, to: Address, part: Outgoing, rows: Sequence[layout.Row]
) -> list[str]:
    """Send one part. If Telegram refuses the buttons, the commands are spelled out."""
    try:
        delivered = await _send_patiently(
            bot,
            chat_id=to.chat_id,
            text=part.text,
            entities=_entities(part.text),
            reply_markup=_keyboard(rows),
            message_thread_id=topic_of(to),
            disable_web_page_preview=True,
            disable_notification=part.quiet,
        )
        return [str(delivered.message_id)]
    except Refused as refusal:
        if not (rows and str(refusal) == "BadRequest"):
            raise
    spelled_out = replace(part, buttons=tuple(map(tuple, rows))).with_buttons_as_text()
    return [
        message_id
        for text in split(spelled_out, _MESSAGE_LIMIT)
        for message_id in await _send_part(bot, to, replace(part, text=text), ())
    ]


def topic_of(to: Address) -> int | None:
    """A message's topic. Hermes calls the General topic 1, a number that Telegram rejects."""
    return int(to.thread_id) if to.thread_id not in ("", "1") else None


async def edit(
    adapter: Any, to: Address, message_id: str, text: str, rows: Sequence[layout.Row] = ()
) -> None:
    try:
        await adapter._bot.edit_message_text(
            text,
            to.chat_id,
            int(message_id),
            entities=_entities(text),
            reply_markup=_keyboard(rows),
            disable_web_page_preview=True,
        )
    except importlib.import_module("telegram.error").BadRequest as error:
        if "not modified" not in error.message:
            raise Refused("BadRequest") from None


async def clear_buttons(adapter: Any, to: Address, message_id: str) -> None:
    with suppress(Exception):  # cosmetic: a settled card's buttons do nothing
        await adapter._bot.edit_message_reply_markup(to.chat_id, int(message_id))


async def _take(update: Any, bot: str, arrivals: Arrivals, screen: Screen, tap: Tap) -> bool:
    if query := update.callback_query:
        # Hermes's own buttons (model picker, its approvals) are never passed on.
        toast = ""
        if query.message and (query.data or "").startswith(layout.BUTTON_PREFIX + "/"):
            toast = await tap(_inbound_of_tap(query))
        with suppress(Exception):  # the tap may be too old to answer
            await query.answer(toast[:_TOAST_LIMIT], show_alert=len(toast) > 20)
        return True
    if update.inline_query or update.chosen_inline_result:
        return True  # newer Hermes would list its commands and skills
    message = update.effective_message
    if message is None:
        return False
    is_own = message.from_user and message.from_user.id == message.get_bot().id  # such as a pin
    if is_own or not arrivals.is_news(message):
        return True
    inbound = _inbound(message, bot)
    for_bot = arrivals.is_for_bot(message, inbound.account, addressed=not inbound.chatter)
    for_another_bot = bool(inbound.command) and "@" in inbound.text.split()[0]
    return for_another_bot or await screen(replace(inbound, chatter=not for_bot))


def _inbound(message: Any, bot: str) -> Inbound:
    sender = None if message.sender_chat else message.from_user
    text = _without_mention(message.text or message.caption or "", bot)
    topic = message.message_thread_id if message.is_topic_message else None
    inbound = Inbound(
        account=account_of(PLATFORM, sender.id if sender else None),
        chat=Address(platform=PLATFORM, chat_id=str(message.chat.id), thread_id=str(topic or "")),
        direct=message.chat.type == "private",
        text=text,
        message_id=str(message.message_id),
        forwarded=bool(message.forward_origin or message.via_bot),
        edited=bool(message.edit_date),
        reply_to=str(message.reply_to_message.message_id) if message.reply_to_message else "",
        language_hint=(sender.language_code or "") if sender else "",
        file_too_large=has_oversized_file(message),
        has_file=bool(message.effective_attachment),
        voice=bool(message.voice),
        contact=_contact(message.contact) if message.contact else None,
        vcard=(message.contact and message.contact.vcard) or "",
        hidden_links=hidden_links.of_message(message),
        group_change=change_in(message),
    )
    for_bot = inbound.direct or inbound.command or addresses_bot(message)
    return replace(inbound, chatter=not for_bot)


def _contact(shared: Any) -> ContactDetails:
    name = f"{shared.first_name} {shared.last_name or ''}".strip()
    return ContactDetails(name=name or shared.phone_number, phones=(shared.phone_number,))


def _without_mention(text: str, bot: str) -> str:
    """The text without the mention, as Hermes gives it to the turn."""
    if not bot:
        return text
    spacer = " " if text.startswith("/") else ""
    return re.sub(rf"(?i)@{re.escape(bot)}\b[,:\-]*\s*", spacer, text).strip() or text


def _inbound_of_tap(query: Any) -> Inbound:
    chat = query.message.chat
    # An old message comes with neither its topic nor its buttons.
    in_topic = getattr(query.message, "is_topic_message", False)
    topic = str(query.message.message_thread_id) if in_topic else ""
    markup = getattr(query.message, "reply_markup", None)
    buttons = [button for row in markup.inline_keyboard for button in row] if markup else []
    return Inbound(
        account=account_of(PLATFORM, query.from_user.id),
        chat=Address(platform=PLATFORM, chat_id=str(chat.id), thread_id=topic),
        direct=chat.type == "private" and chat.id == query.from_user.id,
        text=query.data.removeprefix(layout.BUTTON_PREFIX),
        message_id=str(query.message.message_id),
        tapped=True,
        tapped_label=next((b.text for b in buttons if b.callback_data == query.data), ""),
        tapped_text=getattr(query.message, "text", None) or "",
        tapped_among=tuple(
            (button.callback_data or "").removeprefix(layout.BUTTON_PREFIX) for button in buttons
        ),
    )


def _keyboard(rows: Sequence[layout.Row]) -> Any:
    """The keyboard. It has no URL buttons, as Telegram rejects ones like `http://nas:8800`."""
    if not rows:
        return None
    api = importlib.import_module("telegram")
    return api.InlineKeyboardMarkup(
        [
            [api.InlineKeyboardButton(b.label, callback_data=layout.data_of(b)) for b in row]
            for row in rows
        ]
    )


def _entities(text: str) -> list[Any]:
    api = importlib.import_module("telegram")
    return [api.MessageEntity("code", *span) for span in layout.code_spans(text)]


async def _send_patiently(bot: Any, **message: Any) -> Any:
    """Wait out flood control, since starting a long card again would only hit it again."""
    errors = importlib.import_module("telegram.error")
    try:
        return await bot.send_message(**message)
    except errors.ChatMigrated as moved:  # a group that grew into a supergroup
        return await bot.send_message(**message | {"chat_id": moved.new_chat_id})
    except (errors.Forbidden, errors.BadRequest) as error:
        raise Refused(type(error).__name__) from None
    except errors.RetryAfter as error:
        wait = error.retry_after
        seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
        if seconds > _MAX_FLOOD_WAIT_SECONDS:
            raise
        await asyncio.sleep(seconds)
        return await bot.send_message(**message)
