"""People, their accounts and invites."""

import re
from datetime import datetime
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import StringConstraints

from .base import Done, Speaker, Tool, ToolSchema, Wire
from .languages import SOURCE_LANGUAGE

Role = Literal["admin", "member", "child"]
# A BCP 47 tag. It need not have a folder: the model answers in it all the same.
Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$")]
Stop = Literal["paused", "halted", "disabled"]

ROLES: tuple[Role, ...] = ("child", "member", "admin")  # least trusted first
INVITE_PREFIX = "join"
NAME = re.compile(r"[^\W_][\w .'’-]{0,39}")


class PersonView(Wire):
    id: str
    name: str
    role: Role
    timezone: str = "UTC"
    language: Language = SOURCE_LANGUAGE

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(moment, ZoneInfo(self.timezone))


class Address(Wire):
    """Where a message goes."""

    platform: str
    chat_id: str
    thread_id: str = ""


class Member(Wire):
    account: str
    person: PersonView
    chat: Address | None = None  # the direct chat; an event source has none
    stopped: Stop | None = None


class AskRoster(Wire):
    telegram_bot: str = ""  # reported so that invites can be links


class Roster(Wire):
    members: tuple[Member, ...]
    tools: tuple[ToolSchema, ...] = ()  # of every connector, for Hermes to know by name


class SetProfile(Speaker):
    timezone: str | None = None
    language: Language | None = None
    with_news: bool = False  # return `zone_news`, instead of sending it as a message


class SavedProfile(PersonView):
    zone_news: str = ""  # what a new time zone means for their reminders and tasks


class SetHalt(Speaker):
    halted: bool
    channel: str


class CreateInvite(Speaker):
    name: str
    role: Role


class InviteLink(Wire):
    name: str
    link: str


class RedeemInvite(Speaker):
    code: str
    chat_id: str
    language: Language = SOURCE_LANGUAGE


ROSTER = Tool("people_roster", AskRoster, Roster, "Every account of an active person.")
SET_PROFILE = Tool("people_set_profile", SetProfile, SavedProfile, "Change zone or language.")
SET_HALT = Tool("people_set_halt", SetHalt, Done, "Stop or restart everything for one person.")
CREATE_INVITE = Tool("people_invite", CreateInvite, InviteLink, "Invite someone, as an admin.")
REDEEM_INVITE = Tool("people_join", RedeemInvite, Done, "Join the household with an invite.")
