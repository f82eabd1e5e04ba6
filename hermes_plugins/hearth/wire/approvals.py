"""Cards, and answers to them from chat."""

from .base import Done, Speaker, Tool, Wire
from .calls import Call, State
from .people import Language
from .policy import GrantSpan

CODE_PREFIX = "H-"
CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
CODE_LENGTH = 5
LINK_TOKEN_BYTES = 24  # 48 hex digits: unlike any common hash, so it can be stripped on sight


class CardItem(Wire):
    call: Call
    state: State = "PENDING"
    code: str = ""


class CardView(Wire):
    requester: str  # empty when the reader asked for it
    language: Language
    items: tuple[CardItem, ...]
    link: str = ""
    link_is_local: bool = False  # the household has no public address
    task: str = ""  # the title of the scheduled task that asks
    from_watch: bool = False  # then `task` says what came
    open_until: str = ""  # in words, when that is sooner than usual


class Answer(Speaker):
    """Yes or no to the calls named by codes, to the card in a message, or to the only one open."""

    approve: bool
    channel: str
    codes: tuple[str, ...] = ()
    message_id: str = ""
    grant: GrantSpan | None = None


class Waiting(Wire):
    items: tuple[CardItem, ...]


class WithdrawCard(Speaker):
    message_id: str


class FindCard(Speaker):
    message_id: str


ANSWER = Tool("approvals_answer", Answer, Done, "Approve or reject, as an approver.")
LIST_WAITING = Tool("approvals_waiting", Speaker, Waiting, "Open calls, with fresh codes.")
FIND_CARD = Tool("approvals_find", FindCard, Done, "Whether a message is a card that is waiting.")
WITHDRAW_CARD = Tool("approvals_withdraw", WithdrawCard, Done, "Withdraw a card replied to.")
