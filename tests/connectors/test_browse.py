"""The browser's rules. tests/gateway/test_browser.py runs them in Chromium."""

import sys

import pytest

from hearth_sidecar.features.connectors.folder import built_in

sys.path.insert(0, str(built_in() / "browse"))

from browse_connector import needs, outline, sites
from browse_connector.errors import Problem
from browse_connector.lending import reaches
from browse_connector.rules import Limits, Request, Step

OWN, CDN = "https://www.shop.co.uk/a", "https://cdn.example/a.js"


@pytest.mark.parametrize(
    ("method", "url", "is_page", "state", "verdict"),
    [
        ("GET", OWN, True, {"is_private": True}, "pass"),
        ("POST", OWN, False, {}, "held"),
        ("DELETE", OWN, False, {"step": Step()}, "pass"),
        ("POST", OWN, False, {"step": Step(pages=0)}, "held"),
        ("POST", f"{OWN}?b", False, {"step": Step(only={"POST www.shop.co.uk/a"})}, "pass"),
        ("POST", f"{OWN}b", False, {"step": Step(only={"POST www.shop.co.uk/a"})}, "held"),
        ("GET", CDN, False, {}, "pass"),
        ("GET", CDN, True, {"helpers": {"cdn.example:443"}}, "elsewhere"),
        ("GET", "https://other.co.uk/", True, {}, "elsewhere"),
        ("GET", CDN, False, {"is_private": True, "others": {"cdn.example:443"}}, "blocked"),
        ("GET", CDN, False, {"is_private": True, "helpers": {"cdn.example:443"}}, "pass"),
        ("POST", CDN, False, {"step": Step(), "helpers": {"cdn.example:443"}}, "blocked"),
        ("POST", CDN, True, {"person_has_screen": True}, "pass"),
        ("GET", "file:///etc/passwd", True, {"person_has_screen": True}, "blocked"),
    ],
)
def test_a_request_passes_by_its_site_its_method_and_what_the_page_holds(
    method, url, is_page, state, verdict
):
    assert Limits("shop.co.uk", **state).judge(Request(method, url, is_page)) == verdict


def test_the_proxy_closes_to_other_hosts_once_a_page_holds_something_private():
    limits = Limits("shop.co.uk", others={"cdn.example:443"})
    assert limits.places == ["shop.co.uk:*", "*.shop.co.uk:*", "cdn.example:443"]
    limits.is_private = True
    assert limits.places == ["shop.co.uk:*", "*.shop.co.uk:*"]
    assert Limits("github.io").places == ["github.io:*"]


def test_neighbours_on_one_hosting_service_are_two_sites():
    assert sites.site_of("https://ana.github.io/x") == "ana.github.io"
    assert sites.site_of(sites.checked("www.bücher.de/a")) == "xn--bcher-kva.de"
    assert sites.is_front_page("https://www.shop.co.uk/")
    assert not any(
        map(sites.is_front_page, ("https://pin1234.shop.co.uk/", "https://shop.co.uk/#1"))
    )


@pytest.mark.parametrize(
    "url",
    [
        "file:///etc/passwd",
        "javascript:alert(1)",
        "https://a.example@b.example",
        "https://a\\.b",
        "",
    ],
)
def test_an_address_that_could_be_read_two_ways_is_refused(url):
    with pytest.raises(Problem, match="plain http"):
        sites.checked(url)


@pytest.mark.parametrize(
    ("field", "need"),
    [
        ({"type": "password"}, "login"),
        ({"label": "비밀번호"}, "login"),
        ({"autocomplete": "one-time-code"}, "device_check"),
        ({"name": "user_otp"}, "device_check"),
        ({"autocomplete": "cc-number"}, "payment"),
        ({"label": "Card number"}, "payment"),
        ({"name": "captcha_answer"}, "captcha"),
        ({"label": "Shipping address"}, ""),
        ({"label": "Postal code"}, ""),
        ({"label": "Library card number"}, ""),
        ({"type": "checkbox", "label": "Show password"}, ""),
    ],
)
def test_secret_fields_are_told_from_ordinary_ones(field, need):
    plain = {"tag": "input", "type": "text", "autocomplete": "", "name": "", "label": ""}
    assert needs.of_field(plain | field) == need


def test_a_borrower_gets_the_cookies_that_its_origins_would_be_sent():
    domains = (".naver.com", "blog.naver.com", "mail.naver.com", ".google.com", "notnaver.com")
    for hosts, count in ((["blog.naver.com:443"], 2), (["*.naver.com:443"], 3)):
        assert tuple(one for one in domains if reaches({"domain": one}, hosts)) == domains[:count]


def test_an_outline_keeps_the_text_and_what_can_be_pressed():
    snapshot = """\
- generic [ref=e1]:
  - list [ref=e2]:
    - listitem [ref=e3]:
      - link "Home" [ref=e4] [cursor=pointer]:
        - /url: /
    - listitem [ref=e5]: Plain
  - generic [ref=e6] [cursor=pointer]: More
  - generic [aria-hidden] [ref=e7]:
    - button [ref=e8]
  - textbox "Name" [active] [ref=e9]"""
    assert outline.compact(snapshot).splitlines() == [
        '- link "Home" [ref=e4]:',
        " - /url: /",
        "- listitem: Plain",
        "- generic [ref=e6]: More",
        '- textbox "Name" [ref=e9]',
    ]


def test_a_button_that_pays_is_told_from_one_that_lists_payments():
    assert all(map(needs.of_button, ("Pay €12", "Buy", "Order now", "Confirm and pay", "결제하기")))
    assert not any(map(needs.of_button, ("Purchase history", "Pay stubs", "결제 내역", "Display")))


def test_a_step_is_in_doubt_until_its_form_or_one_of_its_scripts_has_an_answer():
    form, script = Request("POST", OWN, True), Request("POST", OWN, False)
    assert not Step().is_in_doubt
    assert Step(writes={"a": script}).is_in_doubt
    assert not Step(writes={"a": script, "b": script}, answered={"b"}).is_in_doubt
    assert Step(writes={"a": script, "b": form}, answered={"a"}).is_in_doubt
