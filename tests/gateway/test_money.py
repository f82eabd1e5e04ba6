import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import httpx2
import pytest

from hearth_sidecar.core.people import directory
from hearth_sidecar.features.connectors import order_caps
from hearth_sidecar.features.connectors.folder import built_in
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.model import call
from support.fake_toss import ACCOUNT_NUMBER, CLIENT, FakeToss
from support.grocer_connector import purchases, write_grocer
from support.house import codes_of, files_holding, link_of, mail, unique


def set_caps(house, phone, currency, per_order, per_day):
    with house.store.transaction() as tx:
        person = directory.named(tx, phone.name)
        order_caps.set_cap(tx, person.id, currency, Decimal(per_order), Decimal(per_day))


def used(house, phone, currency):
    with house.store.transaction() as tx:
        return order_caps.used_today(tx, directory.named(tx, phone.name).id, currency)


def buy(quantity, price="70000"):
    args = {"symbol": "005930", "side": "BUY", "quantity": str(quantity), "price": price}
    return call("tossinvest__prepare_trade", tool="create_order", args=args)


def told(house, phone, *calls):
    return house.turn(phone, "Please", *calls).results[-1]


def approve(house, phone, card, receipt):
    phone.tap(card, "Approve")
    message = phone.expect(receipt)
    phone.expect("OK.")  # the model has heard the outcome
    return message


@pytest.fixture(scope="module")
def toss(house):
    with closing(FakeToss()) as toss:
        house.add_connector(built_in() / "tossinvest", TOSSINVEST_API_URL=toss.server.url)
        toss.holder = house.person()
        house.connect(toss.holder, "tossinvest", **CLIENT)
        yield toss


@pytest.fixture
def alice(house, toss):
    house.start()
    toss.posts.clear()
    toss.after_order = lambda answer: answer
    set_caps(house, toss.holder, "KRW", 1_000_000, 50_000_000)
    toss.holder.unread()
    return toss.holder


@pytest.fixture(scope="module")
def grocer(house, tmp_path_factory):
    till = tmp_path_factory.mktemp("till")
    folder = write_grocer(tmp_path_factory.mktemp("grocer"), "grocer")
    house.add_connector(folder, GROCER_TILL=str(till))
    return till


def shopper(house, *cards, role="member", **profile):
    house.start()
    phone = house.person(role, **profile)
    for card in cards or [phone.name]:
        house.connect(phone, "grocer", card=card)
    set_caps(house, phone, "EUR", 70, 100)
    return phone


def basket(what, euros="10", **more):
    return call("grocer__basket", what=what, euros=euros, **more)


def test_no_order_without_its_owners_yes_in_chat_and_a_double_tap_places_one(house, toss, alice):
    set_caps(house, alice, "KRW", 0, 0)
    request = house.turn(alice, "Buy", call("tossinvest__get_holdings"), buy(10))
    assert "0.123456" in request.results[0] and "switched off" in request.results[1]
    assert not {"tossinvest__create_order", "tossinvest__cancel_order"} & set(request.tools)
    set_caps(house, alice, "KRW", 1_000_000, 2_000_000)
    assert "limit for one order is 1,000,000 KRW" in told(house, alice, buy(15))
    direct = call("tossinvest__create_order", symbol="005930", approval_ticket="x", account_seq="7")

    request = house.turn(alice, "Buy", direct, buy(10), buy(1), mail(unique()))

    assert "pending" not in request.results[0] and "One order at a time" in request.results[2]
    card = alice.expect("Shall I place this order")
    assert (
        "Toss Securities: Place an order\n│ Security: 삼성전자\n│ Symbol: 005930\n"
        "│ Buy or sell: BUY\n│ Kind of order: LIMIT\n│ Quantity: 10\n│ Price: 70000\n"
        "│ Valid for: DAY\n│ Last price: 72,000 KRW\n│ Account: Brokerage ••••7654\n"
        "Greatest cost: 700,105 KRW\nLeft of today's limit after this: 1,299,895 KRW\n"
    ) in card.text
    assert list(card.buttons) == ["✅ Approve", "✖️ Reject"]
    page = httpx2.get(link_of(card)).text
    assert "700,105 KRW" in page and 'value="approve"' not in page
    by_link = httpx2.post(link_of(card), data={"decision": "approve"})
    assert by_link.status_code == 409 and "yes in the chat" in by_link.text
    (code,), other = codes_of(card), alice.expect("May I do this")
    for words, answer in (
        (f"/yes {code} month", "isn't available"),
        (f"/yes {codes_of(other)[0]} {code}", "a yes of its own"),
    ):
        alice.send(words)
        alice.expect(answer)
    house.admin.send(f"/yes {code}")
    house.admin.expect("no such request")
    assert toss.posts == []

    button = card.buttons["✅ Approve"]
    with ThreadPoolExecutor(2) as thumbs:
        toasts = sorted(thumbs.map(lambda _: alice.press(card, button), range(2)))

    assert "Greatest cost: 700,105 KRW" in alice.expect("service accepted").text
    alice.expect("OK.")
    assert toasts == ["Approved", "That one is already settled."]
    (sent,) = toss.posts
    assert sent.pop("clientOrderId") and sent == {
        "symbol": "005930", "side": "BUY", "orderType": "LIMIT",
        "quantity": "10", "price": "70000", "timeInForce": "DAY",
    }  # fmt: skip
    seen = str(house.telegram.calls) + house.model.requests[-1].text
    assert ACCOUNT_NUMBER not in seen and CLIENT["client_secret"] not in seen
    assert not files_holding(house.home.path, "700105", "삼성전자")
    alice.tap(other, "Reject")


def test_cancelling_needs_no_cap_and_a_refused_order_uses_none(house, toss, alice):
    before = used(house, alice, "KRW")
    approve(house, alice, house.card(alice, buy(1, price="70050")), "didn't go through")
    assert "nearestPrices" in house.model.requests[-1].text and used(house, alice, "KRW") == before
    set_caps(house, alice, "KRW", 0, 0)
    order_id = toss.add_order({"symbol": "AAPL", "side": "SELL", "quantity": "3", "price": "190"})
    cancel = call("tossinvest__prepare_trade", tool="cancel_order", args={"order_id": order_id})

    card = house.card(alice, cancel)

    assert "cancel this order" in card.text and "│ Quantity: 3\n│ Price: 190" in card.text
    approve(house, alice, card, "service accepted")
    assert toss.orders[order_id]["status"] == "CANCELED"


@pytest.mark.long
def test_a_timeout_leaves_one_order_that_counts_and_is_not_repeated(house, toss, alice):
    before, given_up = used(house, alice, "KRW"), threading.Event()
    toss.after_order = lambda answer: given_up.wait(60) and answer

    approve(house, alice, house.card(alice, buy(2)), "lost track")

    given_up.set()
    assert used(house, alice, "KRW") - before == 140_021
    assert "may have gone through" in told(house, alice, buy("2.0"))
    card = house.card(alice, buy(3))
    assert "lost track of an earlier order" in card.text and len(toss.posts) == 1
    alice.send("/now")
    overview = alice.expect("Greatest cost: 210,032 KRW")
    assert not any("Approve" in label for label in overview.buttons)
    alice.tap(card, "Reject")


@pytest.mark.long
def test_a_crash_of_both_processes_in_mid_order_leaves_one(house, toss, alice):
    before, restarted = used(house, alice, "KRW"), threading.Event()
    toss.after_order = lambda answer: restarted.wait(120) and answer
    card = house.card(alice, buy(4))
    button = card.buttons["✅ Approve"]
    alice.press(card, button)
    wait_for(lambda: toss.posts, "the order")

    house.kill("gateway", "sidecar")
    house.start()
    restarted.set()

    alice.expect("lost track")
    assert alice.press(card, button) == "That one is already settled."
    house.settle(alice)
    assert len(toss.posts) == 1 and used(house, alice, "KRW") - before == 280_042


def test_another_connector_works_unchanged_and_a_ticket_buys_one_thing_once(house, grocer):
    bob = shopper(house)
    card = house.card(bob, basket("replay", "12.5"))
    assert "Grocer: Buy groceries\n│ Item: replay" in card.text and "12.50 EUR" in card.text

    approve(house, bob, card, "service accepted")
    approve(house, bob, house.card(bob, basket("stale")), "didn't go through")
    approve(house, bob, house.card(bob, basket("swap")), "didn't go through")
    approve(house, bob, house.card(bob, basket("crash")), "lost track")

    assert purchases(grocer, bob.name) == ["replay", "crash"]
    refusals = [row.rule for row in house.audit(bob) if row.event == "order.ticket_refused"]
    assert refusals == ["used"] * 3 + ["other_order"] * 2
    assert used(house, bob, "EUR") == Decimal("22.5")


def test_a_cap_holds_when_cards_are_approved_together(house, grocer):
    accounts = [unique("card") for _ in range(3)]
    bob = shopper(house, *accounts)
    house.turn(bob, "Shop", *(basket("tea", "40", account=one) for one in accounts))
    cards = [bob.expect("Shall I place") for _ in accounts]

    with ThreadPoolExecutor(3) as thumbs:
        toasts = sorted(thumbs.map(lambda card: bob.tap(card, "Approve"), cards))

    for _ in range(2):
        bob.expect("service accepted")
    assert toasts == ["Approved"] * 2 + [
        "That is 40 EUR, and only 20 EUR is left of today's limit of 100 EUR."
    ]
    house.settle(bob)
    assert sum(len(purchases(grocer, one)) for one in accounts) == 2


def test_children_groups_schedules_and_delegated_tasks_cannot_order(house, grocer):
    bob = shopper(house)
    child = shopper(house, role="child", guardians=[bob])
    request = house.turn(child, "Sweets", basket("sweets"), call("grocer__whoami"))
    assert "grocer__basket" not in request.tools and "2.role" in request.results[0]
    assert child.name in request.results[1]
    assert "refused" in told(house, bob.in_group(house.new_group()), basket("tea"))
    daily = {"title": "Tea", "when": "0 7 * * *", "arguments": {"what": "tea", "euros": "1"}}
    assert "a yes each time" in told(
        house, bob, call("schedule_create", tool="grocer__basket", **daily)
    )
    task = unique("task")
    house.model.when(task, basket("tea"), "Tried")

    house.turn(bob, "Delegate", call("agent_delegate", tasks=[{"agent": "", "task": task}]))

    bob.expect("OK.")
    assert "2.unattended" in house.model.seen(f"\n\n{task}")[-1].results[0]
    assert not any("/a/" in message.text for message in bob.messages)


def test_an_owner_lowers_their_caps_by_talking_and_raises_them_by_a_card(house, grocer):
    ana, without_account = shopper(house), house.person()
    assert "order_limits" not in house.turn(without_account, "Hello").tools
    seen = house.turn(
        ana, "At most 20 at once", call("order_limits", per_order=20), basket("a", "25")
    )
    assert "order_limits" in seen.tools and "limit for one order is 20 EUR" in seen.results[1]
    ana.expect("Your limits are now 20 EUR for one order and 100 EUR a day")

    raising = [call("order_limits", currency="eur", per_order=n) for n in ("1,000", "71", "30")]
    seen = house.turn(ana, "Make it more", *raising, basket("a", "25"))

    unclear, too_much, asked, order = seen.results
    assert "string of digits" in unclear and "at most 70 EUR" in too_much
    assert "pending" in asked and "limit for one order is 20 EUR" in order
    card = ana.expect("Raise your limits on orders")
    assert "For one order: 30 EUR, up from 20 EUR" in card.text
    assert list(card.buttons) == ["✅ Approve", "✖️ Reject"]
    ana.tap(card, "Approve")
    ana.expect("Your limits are now 30 EUR for one order")
    house.wait_until_idle()
    assert "pending" in told(house, ana, basket("a", "25"))


def test_each_refusal_about_orders_is_audited_once(house, grocer):
    ana, task = shopper(house), unique("task")
    house.model.when(task, call("order_limits", per_order=1), "Tried")

    house.turn(ana, "More", basket("tea", "71"), call("order_limits", per_order=71))
    house.turn(ana, "Delegate", call("agent_delegate", tasks=[{"agent": "", "task": task}]))
    ana.expect("OK.")

    refusals = [row.rule for row in house.audit(ana) if row.event == "call.refuse"]
    assert refusals == ["order.over_order_cap", "8.order.over_maximum", "8.order.not_here"]
