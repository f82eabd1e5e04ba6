"""Playing days of a household's life, printing all that is said, and counting what it costs."""

import re
from collections import Counter, defaultdict

from hearth_sidecar.core.outbox import queue
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.schedule.tables import Reminder
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.phone import Phone

APPROVED = "was approved and has run"
MAX_CARDS_A_DAY = 2
MAX_BOT_MESSAGES_FOR_EACH_OF_THEIRS = 1.3

_ASIDE = {
    "reminders and briefs": re.compile(r"⏰ Reminder|🧹 (Your chore|A chore from)|☀️ \w+,? \d"),
    "from housemates": re.compile(r"✉️ (From \w+|\w+ answers)\n"),
    "progress": re.compile("⏳"),  # of a turn that takes 8 s, which here only a busy machine causes
}


def make_due(house, words, *where):
    with house.store.transaction() as tx:
        waiting = tx.all(Reminder, Reminder.state == "WAITING", *where)
        (one,) = (one for one in waiting if words in tx.unseal(one, "text"))
        queue.reschedule(tx, one.id, 0)


class Week:
    def __init__(self, house):
        self.house, self.phones, self.read = house, [], 0
        self.today, self.ordinary_days = defaultdict(Counter), {}
        self.texts = {}  # of each message, as it was last printed
        self.unseen = set()  # ids of the answers to `/new`, which no one really sends
        telegram = house.telegram
        write, tap = telegram.write, telegram.tap

        def writing(sender, chat_id, fields):
            self._note(sender, chat_id, "typed", fields.get("text") or f"({', '.join(fields)})")
            return write(sender, chat_id, fields)

        def tapping(sender, message, data):
            label = next(label for label, one in message.buttons.items() if one == data)
            self._note(sender, message.chat_id, "taps", f"[{label}]")
            return tap(sender, message, data)

        telegram.write, telegram.tap = writing, tapping

    def say(self, phone, text, *steps, shows=None, forwarded=False):
        """One turn. `shows` is what they see, where that is not the model's last words."""
        self.house.model.when(text, *steps)
        (phone.forward if forwarded else phone.send)(text)
        message = phone.expect(shows or steps[-1])
        self.rest()
        return message

    def tap(self, phone, message, label, shows):
        phone.tap(message, label)
        answer = phone.expect(shows)
        self.rest()
        return answer

    def rest(self):
        """Wait until no turn is running and nothing is left to send."""

        def ended():
            with self.house.store.transaction() as tx:
                return all(run.ended_at for run in tx.all(Run))

        self.house.wait_until_idle()
        wait_for(ended, "every turn to end")
        self.house.wait_until_idle()

    def wait_for_wake(self):
        """Wait for the turn that follows an approved call."""
        requests = self.house.model.requests
        wait_for(lambda: APPROVED in requests[-1].said, "the wake")
        self.rest()

    def join(self, name, user_id, invite):
        self.phones.append(phone := Phone(self.house.telegram, name, user_id))
        code = re.search(r"join\w+", invite.partition("start=")[2] or invite).group()
        phone.send(f"/start {code}")  # what tapping the invite sends
        phone.expect("Welcome")
        return phone

    def play(self, day, ordinary=True):
        print(f"\n===== {day.__name__}")
        self.today.clear()
        day()
        self.rest()
        self._sleep()
        for chat, cost in self.today.items():
            print(f"----- {self._name(chat)}: {dict(cost)}")
            assert cost["cards"] <= MAX_CARDS_A_DAY
            if ordinary:
                self.ordinary_days[day.__name__.partition("_")[0], self._name(chat)] = cost

    def too_noisy(self):
        """Who heard too much on which ordinary day: the bot's messages, and those typed."""
        return {
            day_and_name: (cost["bot"], cost["typed"])
            for day_and_name, cost in self.ordinary_days.items()
            if cost["bot"] > MAX_BOT_MESSAGES_FOR_EACH_OF_THEIRS * cost["typed"]
        }

    def _sleep(self):
        """What a night's idleness does."""
        for phone in self.phones:
            sender = {"id": phone.user_id, "is_bot": False, "first_name": phone.name}
            type(phone.telegram).write(phone.telegram, sender, phone.user_id, {"text": "/new"})
        for phone in self.phones:
            self.unseen.add(phone.expect("New session").id)
            phone.unread()
        self._read_new()

    def _note(self, sender, chat_id, what, text):
        self._read_new()
        self.today[chat_id][what] += 1
        print(f"\n{sender['first_name']}{' in the group' * (chat_id < 0)} ▶ {text}")

    def _read_new(self):
        for message in self.house.telegram.messages[: self.read]:
            if self.texts.get(message.id, message.text) != message.text:
                self.today[message.chat_id]["edits"] += 1
                self._print(message, "✎")
        for message in self.house.telegram.messages[self.read :]:
            self.read += 1
            if message.id in self.unseen:
                continue
            kind = next((kind for kind, form in _ASIDE.items() if form.match(message.text)), "bot")
            self.today[message.chat_id].update([kind, *["cards"] * ("/a/" in message.text)])
            self._print(message, "◀")

    def _print(self, message, mark):
        self.texts[message.id] = message.text
        buttons = "".join(f" [{label}]" for label in message.buttons)
        text = f"{message.text}{buttons}".replace("\n", "\n        ")
        print(f"  {self._name(message.chat_id)} {mark} {text}")

    def _name(self, chat_id):
        return next((one.name for one in self.phones if one.user_id == chat_id), "Group")
