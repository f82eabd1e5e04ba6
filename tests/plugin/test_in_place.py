from hearth.chat.in_place import LOOKING_SECONDS, AnsweredMessages
from hearth.chat.messages import Inbound
from hearth.wire.outbox import InPlace
from hearth.wire.people import Address

CHAT = Address(platform="telegram", chat_id="1")
CARD = "May I?\n│ Link: http://x/a/2\nReview it here: http://h/a/1\nOpen for 24 hours."
TAP = Inbound(
    "telegram:1", CHAT, True, "/yes H-2AAAA", message_id="7", tapped=True, tapped_text=CARD
)


def receipt(message_id):
    return InPlace(message_id=message_id, text="Done.")


def test_only_the_first_outcome_takes_the_place_of_the_very_message_that_was_tapped():
    answered = AnsweredMessages()
    answered.note(TAP, 0)
    assert not answered.claim(CHAT, receipt("8"), 1)
    assert not answered.claim(Address(platform="telegram", chat_id="2"), receipt("7"), 1)
    assert answered.claim(CHAT, receipt("7"), 1) == "Done.\nReview it here: http://h/a/1"
    answered.note(TAP, 2)  # a double tap
    assert not answered.claim(CHAT, receipt("7"), 3) and answered.was_replaced(CHAT, "7")


def test_an_outcome_that_comes_late_needs_a_message_that_notifies():
    answered = AnsweredMessages()
    answered.note(TAP, 0)
    assert not answered.claim(CHAT, receipt("7"), LOOKING_SECONDS + 1)
