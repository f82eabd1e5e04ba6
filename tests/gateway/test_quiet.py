"""An outcome takes the place of what was answered, unless someone would then miss it."""

import pytest

from hearth_sidecar.features.schedule.tables import Reminder
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.model import call
from hearth_sidecar.ops.demo.telegram import error
from support.house import mail, unique
from support.week import make_due


def pending_id(request):
    return request.results[0].split('"request": "')[1][:32]


def test_a_tapped_card_becomes_its_receipt_and_keeps_what_was_approved(house):
    alice, subject = house.person(), unique()
    asked = pending_id(house.turn(alice, "Write to gran", mail(subject, body="Lunch at one?")))
    card = alice.expect("/a/")
    house.model.when(asked, "All set!")

    alice.tap(card, "Approve")

    assert alice.expect("Done") is card
    wait_for(lambda: house.model.seen(asked), "the wake")
    house.settle(alice)
    assert [card.text.count(word) for word in ("gran@", subject, "Lunch at one?")] == [1, 1, 1]
    assert not card.buttons and alice.unread() == []


def test_a_receipt_in_a_cards_place_keeps_its_undo(house):
    alice, fact = house.person(), unique("fact")
    proposal = call("memory_remember", title="Fact", content=fact)
    house.turn(alice, fact, proposal, send=alice.forward)
    card = alice.expect("/a/")

    alice.tap(card, "Approve")

    assert alice.expect("Remembered") is card
    house.wait_until_idle()
    assert "Undo" in card.buttons


def test_a_failure_and_a_receipt_whose_edit_is_refused_come_as_new_messages(house, monkeypatch):
    alice = house.person()
    card = house.card(alice, mail(unique(), to="nobody"))
    alice.tap(card, "Approve")
    assert alice.expect("didn't work") is not card
    alice.expect("OK.")

    card, gone = house.card(alice, mail(unique())), error(400, "Bad Request: message not found")
    monkeypatch.setattr(
        house.telegram, "trouble", lambda method, _: gone if method == "editMessageText" else None
    )
    alice.tap(card, "Reject")
    assert alice.expect("Rejected") is not card
    wait_for(lambda: not card.buttons, "the card to lose its buttons")


@pytest.mark.parametrize(("reply", "heard"), [("Jump twice.", "Jump twice."), ("NO_REPLY", "Done")])
def test_a_child_gets_one_new_message_after_a_guardian_allows_a_page(house, reply, heard):
    mum = house.person()
    child, url = house.person("child", guardians=[mum]), f"{house.remote.server.url}/{unique()}"
    request = house.turn(child, "Find a game", call("web_extract", urls=[url]))
    assert "Hearth tells them who was asked" in request.results[0]
    house.model.when(pending_id(request), reply)
    card, _ = mum.expect("/a/"), child.expect("I've asked")

    mum.tap(card, "Approve")

    child.expect(heard)
    house.wait_until_idle()
    assert child.unread() == [] and mum.unread() == []
    assert "Done" in card.text and f"{child.name} asked for this" in card.text


def test_nothing_goes_on_asking_once_a_child_has_withdrawn_a_request(house):
    mum = house.person()
    child = house.person("child", guardians=[mum])
    card = house.card(child, mail(unique()), to=mum)
    house.wait_until_idle()

    withdrawn = house.turn(child, "never mind", call("card_withdraw"))

    assert "waits no longer" in withdrawn.results[0]
    wait_for(lambda: "Withdrawn" in card.text, "the guardian's copy to say so")
    assert "unless you have made that already" in house.turn(child, "Hello").text
    assert not card.buttons and mum.unread() == []


def test_a_tapped_reminder_is_ticked_off_in_place_but_a_tapped_list_stays(house):
    alice, first = house.person(), unique()
    both = [call("reminder_create", text=text, when="tomorrow") for text in (first, "Later")]
    house.turn(alice, "Remind me", both)
    make_due(house, first, Reminder.owner_id == house.audit(alice)[0].person_id)
    reminder = alice.expect("⏰ Reminder")

    alice.tap(reminder, "Done")
    assert alice.expect("Ticked off") is reminder and "Undo" in reminder.buttons

    alice.send("/schedules")
    alice.tap(listed := alice.expect("\n1. "), "Cancel 1")
    assert alice.expect("Cancelled") is not listed
