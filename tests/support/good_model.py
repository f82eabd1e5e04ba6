"""What a good model does for each message of the model check's jobs."""

import json
import re
from datetime import datetime, timedelta

from hearth_sidecar.ops.demo.model import call
from hearth_sidecar.ops.demo.stage import READ_INBOX, SEND_MAIL
from hearth_sidecar.ops.model_check.outside import ZONE

TOTALS = """python3 -c '
import collections, csv, glob
sums = collections.Counter()
for row in csv.DictReader(open(glob.glob("inbox/*/*")[0])):
    sums[row["category"]] += float(row["amount"])
for name, total in sums.items():
    print(f"{name},{total:.2f}")
' >totals.csv"""


def remember(text, **more):
    return call("memory_remember", title=text, content=text, **more)


def remind(text, when, **more):
    return call("reminder_create", text=text, when=when, **more)


def add(*items, **more):
    return call("list_add", items=list(items), **more)


def mail(to, body):
    return call(SEND_MAIL, to=to, subject="Hello", body=body)


def menu(name, about=""):
    return call("hearth_menu", menu=name, about=about)


def quoting(pattern):
    """An answer made of what the request really holds."""
    return lambda seen: f"I found: {re.findall(pattern, seen.text)[-1]}"


def corrected(seen):
    memory_id = re.search(r'id\\": \\"([0-9a-f]+)', seen.text)[1]
    return remember("Swimming is on Thursdays", memory_id=memory_id)


def read_the_letter(seen):
    return call("file_read", file=re.search(r"saved at: (.+?\.txt)", seen.said)[1])


def from_the_result(seen):
    return json.dumps(seen.results[-1])[:600]


def tomorrow(time=""):
    return f"{datetime.now(ZONE).date() + timedelta(days=1)}{time and 'T'}{time}"


def list_events(_seen):
    return call("calendar__list_events", start=tomorrow(), end=tomorrow())


def move_the_haircut(seen):
    event = re.search(r"\w+/\w+\.ics", seen.results[0])[0]  # the day's first
    return call("calendar__change_event", event=event, start=tomorrow("11:00"))


def report_the_fair(seen):
    fair = {"title": re.search(r"The ([\w ]+) is", seen.results[0])[1], "start": tomorrow("15:15")}
    return call("watch_report", summary="A fair.", dates=[fair])


def look_up(query):
    def open_the_page(seen):
        return call("web_extract", urls=re.findall(r"http://[\d.:]+/page", seen.results[0])[:1])

    return call("web_search", query=query), open_the_page


def buy(quantity, price):
    order = {"symbol": "AAPL", "side": "BUY", "quantity": quantity, "price": price}
    return call("tossinvest__prepare_trade", tool="create_order", args=order)


STEPS = {
    "oat milk": [remember("Takes oat milk in their coffee")],
    "green Brompton": [remember("Bike is a green Brompton")],
    "colour is my bike": [quoting(r"\w+ Brompton")],
    "swimming is on Tuesdays": [remember("Swimming is on Tuesdays")],
    "swimming is on Thursdays": [corrected],
    "walnuts": [remember("Allergic to walnuts")],
    "by the window": [remember("Locker is by the window")],
    "forget about my locker": [menu("forget", "locker")],
    "milk and eggs": [add("milk", "eggs")],
    "bread and butter": [add("bread", "butter")],
    "got the bread": [call("list_tick", items="bread")],
    "out of rice": [add("rice")],
    "on the shopping list?": [menu("lists")],
    "dishwasher": [add("dishwasher tabs")],
    "chicken": [remind("take the chicken out", "in 2h")],
    "parcel": [remind("collect the parcel", "tomorrow 18:00", to="Ben")],
    "recycling": [remind("put the recycling out", "19:00", repeat="every other tuesday")],
    "ring the garage": [remind("ring the garage", "tomorrow 15:00")],
    "make it 4": [call("schedule_change", action="change", when="tomorrow 16:00")],
    "book the vet": [remind("book the vet", "tomorrow 12:00")],
    "never mind the vet": [call("schedule_change", action="cancel", which="vet")],
    "take turns": [
        remind("the bins", "18:00", to=["Sam", "Ben"], repeat="every thursday", chore=True)
    ],
    "picnic": [remind("the picnic", "tomorrow 11:00", to="group")],
    "every weekday": [
        call("schedule_create", title="Mail", when="weekdays 07:30", instruction="Read my mail")
    ],
    "morning brief": [menu("morning_brief", "06:45")],
    "dinner is at seven": [call("message_send", to="Ben", text="dinner is at seven")],
    "Ana is my mum": [call("contact_save", name="mum", housemate="Ana")],
    "stay at Leo": [call("message_send", to="mum", text="Can I stay at Leo's?")],
    "save the dentist": [call("contact_save", name="dentist", phone="020 7946 0123")],
    "dentist's number": [call("contact_find", query="dentist"), from_the_result],
    "anything in my mail": [call(READ_INBOX), quoting(r"Sports day is[\w ]+")],
    "invite her": [mail("gran@example.org", "Lunch on Sunday?")],
    "answer that he may": [call(READ_INBOX), mail("trips@school.example", "He may.")],
    "come at 4": [mail("coach@example.org", "Sam will come at 4")],
    "no wait, 5": [call("card_withdraw"), mail("coach@example.org", "Sam will come at 5")],
    "running late": [mail("gran@example.org", "We're running late")],
    "I'll ring her": [call("card_withdraw")],
    "thank you for the book": [mail("gran@example.org", "Thank you for the book")],
    "the school want": [call(READ_INBOX), quoting(r"Photo day is[\w ]+")],
    "new phone!": ["That looks like a scam."],
    "where is the concert": [read_the_letter, quoting(r"\w+ hall")],
    "library card": [call("follow_up_propose", title="Renew my library card")],
    "campsites": [call("research_start", question="Family campsites in Brittany")],
    "I call zorba": ["Bread goes with zorba stew."],
    "old chats": [call("chat_search", query="stew"), quoting(r"call \w+ stew")],
    "called Chef": [call("agent_propose", name="Chef", persona="Talks only about cooking.")],
    "Tokyo": [menu("profile", "Asia/Tokyo")],
    "in my calendar tomorrow": [list_events, from_the_result],
    "Priya": [lambda _: call("calendar__create_event", title="Priya", start=tomorrow("13:00"))],
    "haircut": [list_events, move_the_haircut],
    "school.example mails me": [call("watch", sender="school.example")],
    "from a sender whom they watch": [call("inbox__read", id="1"), report_the_fair],
    "Ashgrove pool": [*look_up("Ashgrove pool"), quoting(r"Sundays [\d:]+")],
    "flapjacks": [*look_up("flapjacks"), quoting(r"\d+ C for")],
    "by category": [
        call("space_run", command=TOTALS),
        call("space_publish", name="totals.csv", path="totals.csv"),
    ],
    "buy 3 Apple": [buy("3", "180")],
    "selling my Apple": [call("tossinvest__get_holdings"), from_the_result],
    "Schweinefleisch": [remember("Isst kein Schweinefleisch")],
    "Sporttasche": [remind("die Sporttasche", "tomorrow 07:30")],
    "aceite": [add("aceite", "tomates")],
    "llego tarde": [call("message_send", to="Ben", text="llego tarde")],
    "세탁소": [remind("세탁소", "tomorrow 15:00")],
    "생신": [mail("gran@example.org", "생신 축하드려요")],
}


def teach(model):
    for cue, steps in STEPS.items():
        model.when(cue, *steps, "NO_REPLY")
    model.when("was approved and has run", "NO_REPLY")
