from sqlmodel import AutoString, Field, SQLModel

from hearth.wire.calls import State
from hearth_sidecar.store.sealed import OwnedRow, Row, sealed_column


class Card(Row, table=True):
    """The calls of one run that go to the same approvers. It stops growing when first claimed."""

    requester_id: str
    run_id: str | None = Field(default=None, index=True)
    for_guardians: bool
    alone: bool = False  # an order or a browser's page shares its card with nothing
    closed: bool = False
    admins_asked: bool = False  # as well, since it could be delivered to no guardian


class CardCopy(Row, table=True):
    """One delivery of a card to one approver."""

    __tablename__ = "card_copy"

    card_id: str = Field(index=True)
    approver_id: str = Field(index=True)
    link_hash: str = Field(unique=True)
    platform: str
    chat_id: str
    message_ids: str = "[]"  # JSON; the last message carries the buttons
    delivered: bool = False
    expires_at: float


class AnswerCode(SQLModel, table=True):
    __tablename__ = "answer_code"

    code_hash: str = Field(primary_key=True)  # keyed by the approver, so it is theirs alone
    approval_id: str
    expires_at: float


class Approval(OwnedRow, table=True):
    card_id: str | None = Field(default=None, index=True)  # None when policy or a grant allowed it
    position: int = 0
    run_id: str | None = None
    conversation_id: str | None = Field(default=None, index=True)
    kind: str
    tool: str
    fingerprint: str
    policy_pin: str = ""  # of the tool's rules when it was asked
    state: State = Field(sa_type=AutoString, index=True)
    call: str | None = sealed_column()
    result: str | None = sealed_column()
    created_at: float
    expires_at: float
    decided_at: float | None = None
    decided_by: str = ""
    channel: str = ""
    started_at: float | None = None
    dispatched: bool = False  # to a connector
    finished_at: float | None = None
    woken: bool = False
    seen: bool = False  # by the model
