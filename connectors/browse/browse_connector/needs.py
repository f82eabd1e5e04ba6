"""What only a person may do: passwords, codes, captchas and payment."""

import re
from collections.abc import Iterable
from typing import Any

from playwright.async_api import Page

Field = dict[str, Any]

# An element as the rules below and a card need it.
DESCRIBE = """(e) => ({
    tag: e.localName, type: String(e.type ?? ""), name: e.getAttribute("name") || e.id,
    autocomplete: e.getAttribute("autocomplete") ?? "",
    label: (e.labels?.[0]?.innerText || e.getAttribute("aria-label") || e.placeholder || "").trim(),
    editable: e.isContentEditable, locked: !!(e.disabled || e.readOnly), room: e.maxLength ?? -1,
    options: e.localName == "select" ? [...e.options].map((one) => one.label) : [],
    action: !e.form ? "" : new URL(
        e.getAttribute("formaction") ?? e.form.getAttribute("action") ?? "", document.baseURI).href,
})"""
_SHOWN = f"""() => ({{
    length: document.body?.innerText.length ?? 0,
    fields: [...document.querySelectorAll("input")]
        .filter((e) => e.checkVisibility()).map({DESCRIBE}),
    frames: [...document.querySelectorAll("iframe")]
        .filter((e) => e.offsetHeight > 40).map((e) => e.src),
    captcha: !!document.querySelector(".g-recaptcha, .h-captcha, .cf-turnstile, #challenge-form"),
}})"""
_MAX_WALL_CHARACTERS = 2000  # a longer page merely has a login box beside its content
_BY_NAME = {
    "login": re.compile(
        r"passw|passwd|pwd|passphrase|contraseña|mot de passe|senha|비밀번호|密码|パスワード"
    ),
    "captcha": re.compile(r"captcha|turnstile|challenges\.cloudflare"),
    "device_check": re.compile(
        r"one-time-code|(?<![a-z])(?:t?otp|2fa|mfa|tan|pin)(?![a-z])|(?:verification|security|sms).?code"
        r"|인증번호|验证码|確認コード"
    ),
    "payment": re.compile(
        r"(?<![a-z])(?:cc-|cv[cv]|iban)|card.?num|kartennummer|카드번호|卡号|カード番号"
    ),
}
_PAYS = re.compile(
    r"^\W*(?:pay|buy|purchase|order now|(?:place|confirm|complete|submit)(?: your| the)? order"
    r"|donate|(?:jetzt )?(?:bezahlen|kaufen)|payer|acheter|commander|pagar|comprar)\b"
    r"|(?:zahlungs|kosten)pflichtig|and pay\b"
    r"|결제|구매하기|支付|付款|立即购买|注文を確定|購入する|支払",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(r"history|stub|slip|historique|historial|내역|记录|履歴", re.IGNORECASE)
_OTHER_CARD = re.compile(r"library|loyalty|member|bibliothe")
_NOT_TEXT = ("hidden", "checkbox", "radio", "submit", "button")


def of_field(field: Field) -> str:
    if field["type"] == "password":
        return "login"
    if field["tag"] != "input" or field["type"] in _NOT_TEXT:
        return ""
    names = " ".join(field[key] for key in ("autocomplete", "name", "label")).lower()
    need = chief(need for need, pattern in _BY_NAME.items() if pattern.search(names))
    return "" if need == "payment" and _OTHER_CARD.search(names) else need


def of_button(name: str) -> str:
    return "payment" if _PAYS.search(name) and not _LOOKS_BACK.search(name) else ""


def chief(found: Iterable[str]) -> str:
    """The need that a card names: a login, before whatever else its form asks for."""
    return min(filter(None, found), key=list(_BY_NAME).index, default="")


async def of_page(page: Page) -> str:
    """What a page asks for, if that is about all there is to it."""
    shown = await page.evaluate(_SHOWN)
    if shown["length"] > _MAX_WALL_CHARACTERS:
        return ""
    has_captcha = shown["captcha"] or any(map(_BY_NAME["captcha"].search, shown["frames"]))
    return chief((*map(of_field, shown["fields"]), "captcha" * has_captcha))
