"""Telegram as its documentation and its users describe it."""

import time

import pytest

from hearth.wire.list_layout import MAX_PAGE_ITEMS
from hearth_sidecar.ops.demo import telegram
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.model import call
from support import notes_connector
from support.house import mail, unique

MENTION = f"@{telegram.BOT['username']}"


def test_in_a_group_a_mention_or_a_reply_is_answered_and_chatter_costs_nothing(house):
    group, talk = house.new_group(), unique()
    alice, bob = house.person().in_group(group), house.person().in_group(group)
    chat = {"id": group, "type": "supergroup"}
    from_bob = {"message_id": 1, "date": 1, "chat": chat, "text": "Me"}
    from_bob["from"] = {"id": bob.user_id, "is_bot": False, "first_name": bob.name}
    house.telegram.files[talk] = b"The rota"

    alice.chatter(f"Who does the school run today? {talk}")
    alice.chatter(f"Thanks {talk}", reply_to_message=from_bob)
    bob.chatter(f"Write to help{MENTION}.example or {MENTION}_two {talk}")
    document = house.telegram.document("a.txt", b"")
    bob.chatter(None, caption=talk, document=document)
    house.turn(alice, f"🎉 {MENTION.upper()}, what's for dinner?", send=alice.chatter)
    (answer,) = alice.messages
    house.turn(bob, "And tomorrow?", send=lambda text: bob.chatter(text, reply_to=answer))
    bob.chatter("/hearth")

    bob.expect("Just talk to me")
    assert not any(talk in request.text for request in house.model.requests)
    assert document["file_id"] not in [fields.get("file_id") for _, fields in house.telegram.calls]


def test_a_mention_beside_a_housemates_name_is_still_the_persons_own_words(house):
    alice, address = house.person(), f"{unique()}@example.org"
    family = alice.in_group(house.new_group())

    card = house.card(
        family, mail(unique(), to=address), text=f"Mail {address} for @bobby", to=alice
    )

    assert "you typed" in card.text and "⚠️" not in card.text


def test_the_rest_of_a_long_text_needs_no_mention_of_its_own(house):
    alice = house.person().in_group(house.new_group())

    def in_two_parts(ending):
        alice.chatter(f"{MENTION} " + "and so on " * 405)
        alice.chatter(ending)

    assert "The end" in house.turn(alice, "The end", send=in_two_parts).said


def test_in_privacy_mode_only_replies_and_commands_arrive(house, monkeypatch):
    alice, unheard = house.person().in_group(house.new_group()), unique()
    monkeypatch.setattr(house.telegram, "privacy_mode", True)

    alice.send(unheard)
    alice.chatter(f"/hearth{MENTION}")
    menu = alice.expect("Just talk to me")
    house.turn(alice, "Hello", send=lambda text: alice.chatter(text, reply_to=menu))

    assert not house.model.seen(unheard)


def test_only_a_change_of_words_is_an_edit(house):
    alice, cue, now = house.person(), unique(), int(time.time())
    house.model.when(cue, "Noted.")
    message_id = alice.chatter(f"Dinner at six {cue}")
    alice.expect("Noted.")

    house.telegram.touch(message_id)  # as a reaction does
    alice.chatter(f"Dinner at six {cue}", message_id=message_id)
    alice.chatter("From before a restart", date=now - 7200, edit_date=now)
    house.settle(alice)
    assert alice.unread() == [] and len(alice.messages) == 2

    alice.chatter(f"Dinner at seven {cue}", message_id=message_id, edit_date=now)
    alice.expect("don't see edits")


def test_a_file_that_a_bot_cannot_fetch_is_refused_in_the_persons_language(house):
    alice, name = house.person(language="ko"), unique()
    document = house.telegram.document("a.pdf", bytes(20 * 2**20 + 1))

    alice.send(None, caption=name, document=document)

    alice.expect("20MB가 넘는")
    house.settle(alice)
    assert alice.unread() == [] and not house.model.seen(name)
    del house.telegram.files[document["file_id"]]


def test_a_link_after_a_hundred_times_cannot_be_tapped(house):
    times = " ".join(f"{minute // 60}:{minute % 60:02}" for minute in range(120))

    card = house.card(house.person(), mail(unique(), body=f"{times} then evil.example/x"))

    code = " ".join(card.code)
    assert "evil.example/x" in code and "/a/" not in code


def test_every_item_of_a_long_list_can_be_ticked(house):
    alice, name = house.person(), unique("l")
    items = [f"{number}번 우유와 달걀과 두부" for number in range(1, 71)]
    for some in ("\n".join(items[:35]), "\n".join(items[35:])):
        house.turn(alice, f"Put on {name}:\n{some}\n", call("list_add", list=name, items=some))
    house.settle(alice)
    alice.unread()

    alice.send(f"/lists {name}")
    shown = alice.expect("household's lists")

    for number in range(1, 71):  # which also leaves the shared house's lists as they were
        if number > 1 and number % MAX_PAGE_ITEMS == 1:
            alice.tap(shown, "More")
            wait_for(lambda n=number: f"│ {n}. " in shown.text, "the next page")
        alice.tap(shown, f"✓ {number}.")
    wait_for(lambda: f"✅ {items[-1]}" in shown.text, "the last tick")
    assert alice.unread() == []


def test_an_inline_query_gets_no_answer(house):
    alice = house.person()
    house.settle(alice)

    alice.query_inline("")

    house.settle(alice)
    assert "answerInlineQuery" not in dict(house.telegram.calls)


def test_when_telegram_refuses_the_buttons_the_commands_are_spelled_out(house, monkeypatch):
    alice = house.person()

    def refuse(method, fields):
        if fields.get("chat_id") == str(alice.user_id) and "reply_markup" in fields:
            return telegram.error(400, "Bad Request: reply markup is too long")
        return None

    monkeypatch.setattr(house.telegram, "trouble", refuse)
    alice.send("/memories")

    assert not alice.expect(": /memories import").buttons


@pytest.fixture
def no_address(house):
    settings = house.home.settings()
    house.home.save_settings(settings.model_copy(update={"card_links": False}))
    yield
    house.home.save_settings(settings)


def test_with_no_public_address_a_card_has_no_link_and_is_decided_in_the_chat(house, no_address):
    alice, subject = house.person(), unique()

    house.turn(alice, "Please", mail(subject))

    card = alice.expect("May I do this?")
    assert "http" not in card.text and "Review it" not in card.text
    alice.send("yes", reply_to=card)
    alice.expect("Done")
    assert len(house.sent(subject)) == 1


def test_with_no_public_address_the_link_to_a_form_says_where_it_opens(house, no_address, tmp_path):
    alice, notes = house.person(), unique("notes")
    folder = notes_connector.write_folder(tmp_path / "connector", notes)
    house.add_connector(folder, NOTES_DATA=str(tmp_path))

    alice.send(f"/connect {notes}")

    assert "on the computer that Hearth runs on" in alice.expect("/c/").text
