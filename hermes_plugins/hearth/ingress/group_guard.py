"""Keeping strangers from the household's group: a head count before anything is said there."""

import asyncio
from contextlib import suppress

from ..chat.commands import Asked
from ..chat.messages import Inbound, Outgoing, Refused
from ..hermes import telegram_members
from ..hermes.gateway import Gateway, Undeliverable
from ..hermes.telegram_members import PLATFORM, CannotCount, HeadCount
from ..identity.roster import Roster
from ..people import group_commands
from ..sidecar import Sidecar, Unavailable
from ..wire import group as wire
from ..wire.base import Declined
from ..wire.people import Address, Member


def is_guarded(chat: Address) -> bool:
    """Whether a chat could be the household's group. Telegram's groups have negative ids."""
    return chat.platform == PLATFORM and chat.chat_id.startswith("-")


class GroupGuard:
    def __init__(self, gateway: Gateway, sidecar: Sidecar, roster: Roster) -> None:
        self._gateway = gateway
        self._sidecar = sidecar
        self._roster = roster
        self._not_open: set[str] = set()  # so a busy group's talk costs the sidecar nothing
        self._sent_back: set[str] = set()  # ids of the jobs that `before_sending` has failed once

    async def overhear(self, inbound: Inbound) -> None:
        """Act on who spoke or joined. Whatever is missed here, the next head count finds."""
        if not is_guarded(inbound.chat):
            return
        with suppress(Unavailable, Refused):
            change = inbound.group_change
            if change and change.moved:
                old, new = change.moved
                await self._follow(inbound.chat.model_copy(update={"chat_id": old}), new)
                return
            await self._close_if_unknown(
                inbound.chat, inbound.account, *(change.newcomers if change else ())
            )
            if change and change.bot_added:
                await self._offer(inbound)

    async def before_answering(self, inbound: Inbound, member: Member) -> None:
        """Count heads, and end a conversation that holds what may no longer be shared here."""
        if not is_guarded(inbound.chat):
            return
        afresh = self._gateway.event_from(inbound, member.person.name, "/new")
        try:
            state = await self._checked(inbound.chat, self._gateway.session_of(afresh))
        except CannotCount:
            raise Declined("group.cannot_count") from None
        if state.must_restart:
            await self._gateway.reset_session(afresh)

    async def before_sending(self, job_id: str, chat: Address | None) -> None:
        """Count heads. A job for a closed group fails once, so the sidecar judges it again."""
        if chat is None or not is_guarded(chat):
            return
        if (await self._checked(chat)).state == "closed" and job_id not in self._sent_back:
            self._sent_back.add(job_id)
            raise Undeliverable("sharing in the group has closed")
        self._sent_back.discard(job_id)

    async def mark(self, inbound: Inbound, member: Member) -> Outgoing:
        """Make this group the household's or, from a direct chat, open the marked one again."""
        here = None if inbound.direct else inbound.chat
        asked = Asked(self._sidecar, inbound.account, member.person, group=here)
        if asked.person.role != "admin":
            raise Declined("chat.admins_only")
        state = await self._sidecar.acall(wire.CHECK_GROUP, wire.CheckGroup(chat=asked.group))
        chat = asked.group or state.chat
        if chat is None:
            raise Declined("group.none")
        if not is_guarded(chat):
            raise Declined("group.telegram_only")
        try:
            count = await self._count(chat, state)
        except CannotCount:
            raise Declined("group.cannot_count") from None
        if count.new_chat_id:
            await self._follow(chat, count.new_chat_id)
            raise Declined("group.cannot_count")
        if because := _closure(count):
            if state.state == "open":
                await self._close(chat, because)
            message = "group.strangers" if because == "stranger" else f"group.{because}"
            return asked.reply(message, count=count.strangers)
        request = wire.MarkGroup(account=asked.account, chat=chat, present=count.present)
        await self._sidecar.acall(wire.MARK_GROUP, request)
        self._not_open.clear()
        if inbound.tapped:
            await self._gateway.clear_buttons(inbound.chat, inbound.message_id)
        return group_commands.marked(asked)

    async def _checked(self, chat: Address, session_id: str = "") -> wire.GroupState:
        """The chat's state, after a head count if sharing there was open."""
        question = wire.CheckGroup(chat=chat, session_id=session_id)
        state = await self._sidecar.acall(wire.CHECK_GROUP, question)
        if state.state != "open":
            return state
        count = await self._count(chat, state)
        if count.new_chat_id:
            await self._follow(chat, count.new_chat_id)
            raise CannotCount
        if because := _closure(count):
            await self._close(chat, because)
            return await self._sidecar.acall(wire.CHECK_GROUP, question)
        return state

    async def _close_if_unknown(self, chat: Address, *accounts: str) -> None:
        if chat.chat_id in self._not_open or all(map(self._roster.get, accounts)):
            return
        state = await self._sidecar.acall(wire.CHECK_GROUP, wire.CheckGroup(chat=chat))
        if state.state != "open":
            self._not_open.add(chat.chat_id)
        elif not set(accounts) <= set(state.accounts):
            await self._close(chat, "stranger")

    async def _offer(self, inbound: Inbound) -> None:
        await self._roster.refresh(self._gateway)
        member = self._roster.get(inbound.account)
        if member and member.person.role == "admin":
            asked = Asked(self._sidecar, inbound.account, member.person, group=inbound.chat)
            menu = await asyncio.to_thread(group_commands.group_menu, asked)
            await self._gateway.send(inbound.chat, menu)

    async def _count(self, chat: Address, state: wire.GroupState) -> HeadCount:
        adapter = self._gateway.adapters.get(PLATFORM)
        return await telegram_members.head_count(adapter, chat.chat_id, state.accounts)

    async def _close(self, chat: Address, because: wire.Closure) -> None:
        await self._sidecar.acall(wire.CLOSE_GROUP, wire.CloseGroup(chat=chat, because=because))

    async def _follow(self, chat: Address, new_chat_id: str) -> None:
        request = wire.MoveGroup(chat=chat, new_chat_id=new_chat_id)
        await self._sidecar.acall(wire.MOVE_GROUP, request)
        self._not_open.discard(new_chat_id)


def _closure(count: HeadCount) -> wire.Closure | None:
    if count.gone:
        return "gone"
    if count.public:
        return "public"
    return "stranger" if count.strangers else None
