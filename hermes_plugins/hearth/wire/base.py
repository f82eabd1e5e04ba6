"""What every wire message and MCP tool is made of."""

import hashlib
import hmac
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict


class Wire(BaseModel):
    # Hiding inputs keeps personal text out of logged validation errors.
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Done(Wire):
    ok: bool


class Speaker(Wire):
    """A request made for the person who owns a platform account, such as `telegram:1001`."""

    account: str


class ToolSchema(Wire):
    """A tool as a model is told of it."""

    name: str
    description: str
    parameters: dict[str, Any]


Request = TypeVar("Request", bound=Wire)
Reply = TypeVar("Reply", bound=Wire)


@dataclass(frozen=True)
class Tool(Generic[Request, Reply]):
    """One MCP tool of the sidecar."""

    name: str
    request: type[Request]
    reply: type[Reply]
    description: str


class Declined(Exception):
    """A request that cannot be met, for a reason that the message catalogue can put in words."""

    def __init__(self, message: str, **params: str) -> None:
        super().__init__(message)
        self.message = message
        self.params = params
        self.is_recorded = False  # as a refusal in the audit, by the sidecar itself


def fingerprint(key: str, value: str) -> str:
    """A keyed hash: enough to recognise a value again, useless without its owner's key."""
    data = value.encode("utf-8", "surrogatepass")
    return hmac.new(bytes.fromhex(key), data, hashlib.sha256).hexdigest()[:32]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
