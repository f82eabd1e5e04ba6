"""The demo's stage, with what only tests need."""

import hashlib
import hmac
import itertools
import json
import re
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import certifi
import httpx2

from hearth.wire.policy import PolicyRule
from hearth_sidecar.app import firing
from hearth_sidecar.app.people import offboarding
from hearth_sidecar.core.audit.tables import AuditRow
from hearth_sidecar.core.people import directory, membership
from hearth_sidecar.core.people.tables import HouseholdGroup
from hearth_sidecar.core.policy import rules
from hearth_sidecar.core.runs.tables import Errand
from hearth_sidecar.features.connectors import accepting
from hearth_sidecar.features.schedule import reminders
from hearth_sidecar.features.schedule.tables import Reminder, Schedule
from hearth_sidecar.ops.demo import hermes_env
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.model import call
from hearth_sidecar.ops.demo.phone import Phone
from hearth_sidecar.ops.demo.stage import READ_INBOX, SAVE_DRAFT, SEND_MAIL, Stage

from . import home_assistant_plugin, transcriber
from .web import RemoteServices

_numbers = itertools.count(1001)
EVENT_SECRET = "event-route-secret"
# Newer Hermes's terminal skips a plugin if threads switch at the wrong moment (docs/hermes.md).
ONE_THREAD_AT_A_TIME = """
import sys
if {"-z", "chat"} & set(sys.orig_argv):
    sys.setswitchinterval(5)
    sys.setswitchinterval = lambda seconds: None
"""


def unique(word="cue"):
    return f"{word}x{next(_numbers)}x"


def link_of(card):
    return re.search(r"https?://\S+/a/[0-9a-f]+", card.text).group()


def codes_of(card):
    return list(dict.fromkeys(re.findall(r"/yes (H-\w+)", f"{card.text} {card.buttons}")))


def mail(subject, to="gran@example.org", body="Hello", **more):
    return call(SEND_MAIL, to=to, subject=subject, body=body, **more)


def files_holding(folder, *needles):
    def holds_one(path):
        try:
            data = path.read_bytes()
        except FileNotFoundError:  # a running process's journal or temporary file
            return False
        return any(needle.encode() in data for needle in needles)

    return [path for path in folder.rglob("*") if path.is_file() and holds_one(path)]


def few_certificates(root):
    """Hermes loads every trusted root for each request, which is half of a turn's time."""
    first = re.search(r"-+BEGIN.*?END CERTIFICATE-+\n", certifi.contents(), re.DOTALL).group()
    root.mkdir(exist_ok=True)
    (root / "roots.pem").write_text(first)
    return {"SSL_CERT_FILE": str(root / "roots.pem"), "HERMES_SKIP_SSL_GUARD": "1"}


class House(Stage):
    turn_seconds = 40

    def __init__(self, root):
        super().__init__(root)
        self.remote = RemoteServices()
        self.environment |= self.remote.environment | few_certificates(root)
        self.config["web"] = self.config.get("web", {}) | {"backend": "tavily"}
        self.config["security"]["allow_private_urls"] = True  # every test site is on loopback
        self.config["stt"] = transcriber.settings(transcriber.__file__)
        route = {"secret": EVENT_SECRET, "prompt": "{text}", "deliver": "log"}
        self.config["platforms"]["webhook"] = {"extra": {"routes": {"alerts": route}}}

    def __exit__(self, *details):
        super().__exit__(*details)
        self.remote.server.close()

    def set_up_hermes(self):
        if self.hermes_command != hermes_env.folder() / "bin" / "hermes":
            self.add_plugin("home-stand-in", home_assistant_plugin)
        super().set_up_hermes()
        with (self.root / "site" / "sitecustomize.py").open("a") as startup:
            startup.write(ONE_THREAD_AT_A_TIME)

    def hermes_source(self, file):
        """The text of one of Hermes's files, or "" where this Hermes has none."""
        found = self.hermes_command.parent.parent.glob(f"lib/*/site-packages/{file}")
        return "".join(path.read_text() for path in found)

    def open(self, public_url=None):
        self.prepare(public_url)
        self.start()
        return self

    def prepare(self, public_url=None):
        """Install, add an admin, and open the mailbox to everyone."""
        self.install(public_url)
        self.admin = self.person("admin")
        self.set_policy(READ_INBOX, risk="read", role="child")
        self.set_policy(SAVE_DRAFT, risk="write", role="child")
        self.set_policy(SEND_MAIL, risk="write", role="child", outbound=True)

    @contextmanager
    def hours_later(self, hours):
        """A transaction on the live store that believes it is later."""
        self.store.clock = lambda: time.time() + hours * 3600
        try:
            with self.store.transaction() as tx:
                yield tx
        finally:
            self.store.clock = time.time

    def person(self, role="member", guardians=(), **profile):
        """A newcomer, added as `hearth person add` would, without the cost of a process."""
        phone = self.stranger()
        with self.store.transaction() as tx:
            adults = [directory.named(tx, adult.name) for adult in guardians]
            person = membership.add_person(tx, phone.name, role, guardians=adults, **profile)
            membership.attach_account(tx, person, phone.account)
        return phone

    def move_out(self):
        """Remove everyone but the admin, with the group and the reminders."""
        self.wait_until_idle()
        with self.store.transaction() as tx:
            tx.delete_all(HouseholdGroup)
            for reminder in tx.all(Reminder):
                reminders.remove(tx, reminder.id)
            for person in directory.everyone(tx):
                if person.name != self.admin.name:
                    offboarding.remove(tx, person)
        self.wait_until_idle()
        self.admin.unread()

    def stranger(self):
        number = next(_numbers)
        return Phone(self.telegram, f"Person{number}", number)

    def new_group(self):
        return -next(_numbers)

    def set_policy(self, tool, **rule):
        with self.store.transaction() as tx:
            rules.set_rule(tx, PolicyRule(tool=tool, **rule))

    def turn(self, phone, text, *steps, send=None):
        """One whole turn in which the model plays these steps. Returns its last request."""
        cue, reply = unique(), unique("xyzzy")  # like no word that a receipt has
        self.model.when(cue, *steps, reply)
        (send or phone.send)(f"{text} {cue}")
        phone.expect(reply, self.turn_seconds)
        return self.model.seen(cue)[-1]

    def recording(self, data):
        """A voice note or an audio file on Telegram. `transcriber` hears a text as it is."""
        file_id = unique("file")
        self.telegram.files[file_id] = data.encode() if isinstance(data, str) else data
        return {"file_id": file_id, "file_unique_id": file_id, "duration": 1}

    def card(self, phone, *calls, text="Please", to=None):
        """A turn that makes these calls, and the card that follows."""
        self.turn(phone, text, *calls)
        return (to or phone).expect("/a/")

    def new_conversation(self, phone):
        phone.send("/new")
        phone.expect("ession")

    def settle(self, phone):
        """Wait until whatever was sent before has had its effect."""
        self.turn(phone, "Anything else?")
        self.wait_until_idle()

    def sent(self, subject):
        return [action for action in self.mailbox_actions() if action.get("subject") == subject]

    def drafts(self, label):
        return [action["text"] for action in self.mailbox_actions() if action.get("label") == label]

    def audit(self, phone):
        with self.store.transaction() as tx:
            person = directory.named(tx, phone.name)
            return tx.all(AuditRow, AuditRow.person_id == person.id, order=AuditRow.seq)

    def bring_forward(self, phone):
        """Make each of this person's schedules due, at a slot that has not been used."""
        with self.store.transaction() as tx:
            owner = directory.named(tx, phone.name)
            for schedule in tx.all(Schedule, Schedule.owner_id == owner.id):
                schedule.next_at = schedule.next_at and tx.now
            firing.fire_due(tx)

    def wait_for_errands(self, phone):
        def ended():
            with self.store.transaction() as tx:
                errands = tx.all(Errand, Errand.owner_id == directory.named(tx, phone.name).id)
                return all(errand.ended_at for errand in errands)

        wait_for(ended, "errands to end", 90)
        self.wait_until_idle()

    def post_event(self, text):
        body, now = json.dumps({"text": text}).encode(), str(int(time.time()))
        signed = hmac.new(EVENT_SECRET.encode(), f"{now}.".encode() + body, hashlib.sha256)
        headers = {
            "X-Webhook-Timestamp": now,
            "X-Webhook-Signature-V2": signed.hexdigest(),
            "X-Request-ID": uuid.uuid4().hex,
        }
        url = self.home.settings().doorbell_url.rpartition("/")[0] + "/alerts"
        httpx2.post(url, content=body, headers=headers).raise_for_status()

    def add_connector(self, folder, trial=None, **settings):
        """As `hearth connector add` would, without the cost of a process."""
        with ThreadPoolExecutor(1) as pool:  # Playwright may own this thread's loop
            row = pool.submit(accepting.examine, folder, None, settings, trial or {}).result()
        with self.store.transaction() as tx:
            accepting.accept(tx, row)
        self.wait_until_idle()

    def form_link(self, phone, connector_id):
        phone.send(f"/connect {connector_id}")
        return re.search(r"https?://\S+/c/\w+", phone.expect("works once").text).group()

    def connect(self, phone, connector_id, **fields):
        response = httpx2.post(self.form_link(phone, connector_id), data=fields, timeout=60)
        assert response.status_code == 200, response.text
        phone.expect("is connected")
