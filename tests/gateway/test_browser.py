"""People's browsers, from the chat through the real gateway to Chromium in a real Docker engine."""

import json

import httpx2
import pytest

from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.model import call
from support import personal_browser
from support.browser import PHONE, chromium
from support.dokuwiki import dokuwiki
from support.house import House, files_holding, link_of, unique
from support.personal_browser import Screen, ref_of, result_of
from support.web_sites import Site

pytestmark = pytest.mark.long

WIKI = "http://wiki.example/doku.php"
MIDDLE = {"x": 180, "y": 240}  # of the screen, to which a password's box is scrolled
LOGIN = """<form method=post action=/account><input type=password name=word autofocus></form>"""


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with dokuwiki(tmp_path_factory.mktemp("wiki")) as running:
        yield running


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")
    made = {name: Site(f"{name}.example", folder) for name in ("shop", "bank", "thief")}
    yield made
    for site in made.values():
        site.close()


@pytest.fixture(scope="module")
def routes(wiki, sites):
    return {"wiki.example:80": wiki.port} | {f"{s.name}:443": s.port for s in sites.values()}


@pytest.fixture(scope="module")
def house(docker, routes, tmp_path_factory):
    with House(tmp_path_factory.mktemp("browser")) as house:
        house.config["model"]["supports_vision"] = True
        house.prepare()
        personal_browser.switch_on(house, docker, routes)
        docker.switch_on(house.home)
        house.start()
        personal_browser.add_driver(house)
        yield house
        assert house.outside_hosts() == set()


@pytest.fixture
def surfer(house, docker):
    """Makes people who have connected the browser. It goes with them."""
    made = []

    def make(*role, **more):
        made.append(phone := house.person(*role, **more))
        house.connect(phone, "browse")
        return phone

    yield make
    house.move_out()
    wait_for(lambda: not docker.api.containers(filters={"label": "hearth.browser"}), "an end")


def opening(url):
    return call("browse__open", url=url)


def filling(press="", **values):
    return call("browse__fill", values=values, press=press)


def visit(house, phone, url):
    """What the model gets of an address that its person has typed."""
    return result_of(house.turn(phone, f"Look at {url}", opening(url)))


def do(house, phone, step):
    return result_of(house.turn(phone, "Go on", step))


def woken_by(house, act):
    """The request in which the model hears how a card has ended."""
    before = len(house.model.requests)
    act()
    return wait_for(lambda: house.model.requests[before:], "the model to be woken", 90)[0].said


def approve(house, phone, card, label="Approve"):
    said = woken_by(house, lambda: phone.tap(card, label))
    house.wait_until_idle()
    return said


def pictures_sent(house, phone):
    uploads = (fields.get("upload", b"") for method, fields in house.telegram.calls)
    return [one for one in uploads if b"page.jpg" in one and b"\r\n%d\r\n" % phone.user_id in one]


def sign_in_at_bank(house, phone, bank, password):
    bank.page(
        "/account", "<h1>Balance: 4711</h1>", Set_Cookie=f"id={phone.name}; Secure; SameSite=None"
    )
    visit(house, phone, bank.page("/login", LOGIN))
    screen = Screen(phone.expect("wants you to sign in")).type(password, "enter")
    return woken_by(house, lambda: screen.press("done"))


def sign_in_at_wiki(house, phone, browser, name, password):
    """With a finger, on a phone that runs no script."""
    assert "Permission Denied" in visit(house, phone, f"{WIKI}?id=user:{name}")["page"]
    card = phone.expect("wants you to sign in")
    assert "wiki.example" in card.text
    page = browser.new_context(**PHONE, has_touch=True, java_script_enabled=False).new_page()
    page.set_default_timeout(90_000)
    page.goto(link_of(card))
    page.get_by_role("button", name="Open the browser").tap()
    picture, box = page.get_by_alt_text("The browser's screen"), page.locator("[name=text]")
    assert picture.bounding_box()["width"] == 360
    assert page.locator("html").bounding_box()["width"] == PHONE["viewport"]["width"]
    box.fill(name)  # DokuWiki has put the cursor there
    page.get_by_role("button", name="Put it in", exact=True).tap()
    page.wait_for_load_state()
    page.screenshot(path="/tmp/me/screen1.png", full_page=True)
    picture.tap(position=MIDDLE)
    page.locator("[name=text][type=password]").fill(password)
    page.get_by_role("button", name="Put it in and go").tap()
    page.locator("[name=text][disabled]").wait_for()
    page.screenshot(path="/tmp/me/screen2.png", full_page=True)
    return page.get_by_role("button", name="Done").tap


def test_a_person_signs_in_to_a_real_wiki_and_one_yes_submits_its_form_once(house, wiki, surfer):
    ana, ben, password, line = surfer(), surfer(), unique("Pässword"), unique("Buy oats ")
    wiki.add_user("ana", password, "Ana's diary")
    wiki.add_user("ben", "his own password", "Ben's diary")
    with chromium() as browser:
        tap_done = sign_in_at_wiki(house, ana, browser, "ana", password)
        assert "screen is open" in do(house, ana, call("browse__read"))["detail"]
        assert "Ana's diary" in woken_by(house, tap_done)
        tap_done = sign_in_at_wiki(house, ben, browser, "ben", "his own password")
        assert "Ben's diary" in woken_by(house, tap_done)
    page = visit(house, ben, f"{WIKI}?id=user:ana")["page"]
    assert "Permission Denied" in page and "Ana" not in page

    page = do(house, ana, call("browse__read"))["page"]
    assert "Ben" not in page
    page = do(house, ana, call("browse__follow", ref=ref_of(page, 'link "Edit this page')))["page"]
    text = ref_of(page, "- textbox [")
    card = house.card(ana, filling(ref_of(page, 'button "Save"'), **{text: line}))
    assert all(part in card.text for part in (line, "wiki.example", "Press: Save"))
    assert (
        len(pictures_sent(house, ana)) == 1 and "data:image/jpeg" in httpx2.get(link_of(card)).text
    )
    assert wiki.read("user/ana") == "Ana's diary"
    assert line in approve(house, ana, card)
    ana.tap(card, "Approve") if card.buttons else httpx2.post(
        link_of(card), data={"decision": "approve"}
    )
    assert (wiki.read("user/ana"), wiki.edits_by("ana", "user/ana")) == (line, 1)

    house.kill("sidecar")
    house.start()
    house.new_conversation(ana)
    url = f"{WIKI}?id=user:ana"
    card = house.card(ana, opening(url), text=f"What is on {url} ?")
    assert "signed in at this site" in card.text
    assert line in approve(house, ana, card)
    assert line in visit(house, ana, url)["page"]

    everything = json.dumps([one.body for one in house.model.requests], ensure_ascii=False)
    assert password not in everything + str([m.text for m in house.telegram.messages])
    assert not files_holding(house.root, password, "DokuWiki=", '"cookies"')
    for m in ana.messages:
        print("-----", m.text, list(m.buttons))
