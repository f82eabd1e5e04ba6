"""Who is in a Telegram group, as far as the Bot API tells.

A bot cannot list a group's members. It can ask how many there are, and whether one given user is
among them, so strangers are what is left when those it knows are taken from the total."""

import asyncio
import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..chat.messages import GroupChange
from .session import account_of

PLATFORM = "telegram"  # not taken from `telegram`, which imports this module

_MAX_COUNT_SECONDS = 10
_IN_THE_GROUP = ("creator", "administrator", "member")


class CannotCount(Exception):
    """Telegram gave no usable answer. Asking again may help."""


@dataclass(frozen=True)
class HeadCount:
    present: tuple[str, ...] = ()  # accounts
    strangers: int = 0  # other bots included
    public: bool = False  # it can be read without joining
    gone: bool = False  # the bot is not in it
    new_chat_id: str = ""  # it has become a supergroup


async def head_count(adapter: Any, chat_id: str, accounts: Sequence[str]) -> HeadCount:
    errors = importlib.import_module("telegram.error")
    known = [one for one in accounts if one.startswith(f"{PLATFORM}:")]
    bot = getattr(adapter, "_bot", None)
    if bot is None:
        raise CannotCount
    try:
        async with asyncio.timeout(_MAX_COUNT_SECONDS):
            chat = await bot.get_chat(chat_id)
            found = await asyncio.gather(*(_is_member(bot, chat_id, one) for one in known))
            total = await bot.get_chat_member_count(chat_id)  # last, so that it misses nobody
    except errors.ChatMigrated as moved:
        return HeadCount(new_chat_id=str(moved.new_chat_id))
    except (errors.Forbidden, errors.BadRequest):
        return HeadCount(gone=True)
    except (errors.TelegramError, TimeoutError):
        raise CannotCount from None
    present = tuple(account for account, is_in in zip(known, found, strict=True) if is_in)
    strangers = total - len(present) - 1  # the bot itself
    if strangers < 0:  # a total that lags behind could hide someone
        raise CannotCount
    public = chat.username or chat.active_usernames or chat.linked_chat_id or chat.location
    return HeadCount(present, strangers, bool(public))


def change_in(message: Any) -> GroupChange | None:
    """What a service message says about its group."""
    bot_id, here = message.get_bot().id, message.chat.id
    if message.migrate_to_chat_id or message.migrate_from_chat_id:
        ids = (message.migrate_from_chat_id or here, message.migrate_to_chat_id or here)
        return GroupChange(moved=(str(ids[0]), str(ids[1])))
    joined = [user.id for user in message.new_chat_members]
    if joined or message.group_chat_created:
        return GroupChange(
            newcomers=tuple(account_of(PLATFORM, one) for one in joined if one != bot_id),
            bot_added=bot_id in joined or bool(message.group_chat_created),
        )
    return None


async def _is_member(bot: Any, chat_id: str, account: str) -> bool:
    """A user whom Telegram will not confirm is not counted, and so shows up as a stranger."""
    try:
        member = await bot.get_chat_member(chat_id, int(account.partition(":")[2]))
    except importlib.import_module("telegram.error").BadRequest:
        return False
    return member.status in _IN_THE_GROUP or bool(getattr(member, "is_member", False))
