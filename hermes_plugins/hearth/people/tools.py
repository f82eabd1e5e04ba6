"""The model's tools for messages to housemates, and for contacts."""

import json
from typing import Any

from pydantic import Field

from ..gate.addresses import emails_in
from ..gate.outside import as_data
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..wire import contacts, household
from .own_words import as_typed, phone_as_typed

MAX_CALLS_IN_A_TURN = 10  # of each tool that writes

_PENDING = {"hearth": "pending"}
_SENT = "message to"  # in `run.shared`


class _Message(ToolArguments):
    to: str = Field(min_length=1, max_length=100, description="Their name")
    text: str = Field(min_length=1, max_length=household.MAX_MESSAGE_CHARACTERS)


class _Contact(ToolArguments):
    name: str = Field(min_length=1, max_length=100)
    phone: str = Field(default="", max_length=40)
    email: str = Field(default="", max_length=contacts.MAX_FIELD_CHARACTERS)
    address: str = Field(default="", max_length=contacts.MAX_FIELD_CHARACTERS)
    shared: bool = False
    housemate: str = Field(
        default="", max_length=100, description="Instead: whom they mean by `name`, such as mum"
    )


class _Search(ToolArguments):
    query: str = Field(default="", max_length=contacts.MAX_FIELD_CHARACTERS)


def _send(run: Run, given: _Message) -> dict[str, Any]:
    if run.use("message_send") > MAX_CALLS_IN_A_TURN:
        return {"error": f"At most {MAX_CALLS_IN_A_TURN} messages in one turn."}
    own = as_typed(given.text, run.reading.typed)
    request = household.SendMessage(
        run_id=run.snapshot.run_id,
        to=given.to,
        text=own or given.text,
        is_typed=own is not None,
        typed=run.reading.typed,
        earlier=tuple(values["id"] for what, values in run.shared if what == _SENT),
    )
    sent = run.sidecar.call(household.SEND_MESSAGE, request)
    if sent.needs_approval:
        return _PENDING | {"note": "Not sent yet: they are asked to confirm it."}
    run.shared.append((_SENT, {"id": sent.recipient_id}))
    return with_receipt(run, {"status": "sent"}, given.to, request.text)


def _save(run: Run, given: _Contact) -> dict[str, Any]:
    if run.use("contact_save") > MAX_CALLS_IN_A_TURN:
        return {"error": f"At most {MAX_CALLS_IN_A_TURN} contacts in one turn."}
    if given.housemate:
        return _save_nickname(run, given)
    if not (given.phone or given.email or given.address or given.shared):
        return {"error": "Give a phone, an email, an address or a housemate."}
    if given.email and emails_in(given.email) != [given.email]:
        return {"error": "email: give one plain mail address."}
    typed = run.reading.typed
    # A mail address with other punctuation is another address, so it is matched whole.
    emails = {contacts.recipient_key(one): one for one in emails_in(typed)}
    fields = (
        (given.name, as_typed(given.name, typed)),
        (given.phone, phone_as_typed(given.phone, typed)),
        (given.email, emails.get(contacts.recipient_key(given.email))),
        (given.address, as_typed(given.address, typed)),
    )
    name, phones, mails, addresses = ((own or value,) * bool(value) for value, own in fields)
    details = contacts.ContactDetails(
        name=name[0], phones=phones, emails=mails, addresses=addresses
    )
    request = contacts.SaveContact(
        run_id=run.snapshot.run_id,
        details=details,
        shared=given.shared,
        # Several shared contacts could spell something out by shuffling the typed words.
        is_typed=all(own for value, own in fields if value)
        and not (given.shared and run.use("(shared contact)") > 1),
    )
    if run.sidecar.call(contacts.SAVE_CONTACT, request).needs_approval:
        return _PENDING
    return with_receipt(run, {"status": "saved"}, *details.lines)


def _save_nickname(run: Run, given: _Contact) -> dict[str, Any]:
    if given.phone or given.email or given.address:
        return {"error": "Save a housemate's details in a second call, without `housemate`."}
    if len(given.name) > household.MAX_NICKNAME_CHARACTERS or not household.name_words(given.name):
        return {"error": "name: give the word or two that they use."}
    own = as_typed(given.name, run.reading.typed)
    request = contacts.SaveNickname(
        run_id=run.snapshot.run_id,
        word=" ".join((own or given.name).rstrip("?!").split()),
        housemate=given.housemate,
        is_typed=own is not None,
        typed=run.reading.typed,
    )
    if run.sidecar.call(contacts.SAVE_NICKNAME, request).needs_approval:
        return _PENDING
    return with_receipt(run, {"status": "saved"}, given.name, given.housemate)


def _find(run: Run, given: _Search) -> str:
    request = contacts.FindContacts(**run.asker, query=given.query)
    result = run.sidecar.call(contacts.FIND_CONTACTS, request)
    found = [one.details.model_dump(exclude_defaults=True) for one in result.found]
    text = json.dumps({"contacts": found, "total": result.total}, ensure_ascii=False)
    return as_data(result.origin, text) if result.origin else text


TOOLS: tuple[OwnTool[Any], ...] = (
    OwnTool(
        "message_send",
        "Tell or ask a housemate something now. The person's exact words go at once; "
        "your own wording waits for their tap.",
        _Message,
        _send,
    ),
    OwnTool(
        "contact_save",
        "Save or update a contact, or their nickname for a housemate, in their exact words.",
        _Contact,
        _save,
    ),
    OwnTool("contact_find", "Look up a phone number or address.", _Search, _find),
)
