"""Typing and pressing: all the input for one screen, shown on one card and sent once."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass
from typing import Annotated, Any

from playwright.async_api import ElementHandle, Error
from pydantic import BeforeValidator, Field

from . import needs, sites
from .browser import Browser
from .errors import Problem
from .reading import HANDED_OVER, Reading, Result, element, snapshot
from .rules import Step
from .visit import LOAD_SECONDS, Visit

ENTER, LOAD = "enter", "load"

_LOOK = "browse__read shows what the page says now."
_MAX_FIELDS = 40
_MAX_STEP_SECONDS, _STEP_QUIET_SECONDS = 15, 1
_MAX_LABEL_CHARACTERS = 60
_TICKS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_SHAPES = {
    "date": "2027-01-31", "time": "14:30", "datetime-local": "2027-01-31T14:30", "month": "2027-01",
}  # fmt: skip
_NOT_TYPED_IN = ("file", "submit", "button", "image", "reset", "hidden")
# With a form's hidden fields and its target, which no snapshot shows.
_FORM = """(e) => JSON.stringify([performance.timeOrigin, e.href, e.form && [
    e.form.cloneNode().outerHTML, [...new FormData(e.form)]]])"""
_FORM_FIELDS = f"""(e) => [...(e.form?.querySelectorAll("input") ?? [])]
    .filter((one) => one.checkVisibility()).map({needs.DESCRIBE})"""


def _as_texts(values: Any) -> Any:
    if not isinstance(values, dict):
        return values or {}
    return {
        k: v if isinstance(v, str) else json.dumps(v) for k, v in values.items() if v is not None
    }


Values = Annotated[dict[str, str], BeforeValidator(_as_texts), Field(default_factory=dict)]


@dataclass(frozen=True)
class _Target:
    handle: ElementHandle
    field: needs.Field
    name: str
    value: str = ""

    @property
    def is_tick(self) -> bool:
        return self.field["type"] in ("checkbox", "radio")

    @property
    def shown(self) -> str:
        return "☐☑"[_TICKS[self.value.lower()]] if self.is_tick else self.value


@dataclass(frozen=True)
class _Plan:
    inputs: list[_Target]
    button: _Target | None
    key: str  # ENTER, LOAD or nothing

    @property
    def targets(self) -> list[_Target]:
        return [*self.inputs, *filter(None, [self.button])]


class Filling:
    """The page gets none of the values before the yes, since whatever is typed has been sent."""

    def __init__(self, browser: Browser, reading: Reading) -> None:
        self._browser, self._reading = browser, reading

    async def preview_fill(self, values: Values, press: str = "") -> Result:
        visit = self._browser.visit
        plan = await _planned(visit, values, press)
        for first in plan.targets[:1]:
            await first.handle.evaluate(
                "(e) => e.scrollIntoView({block: 'center', behavior: 'instant'})"
            )
        picture = await visit.page.screenshot(type="jpeg", quality=60, scale="css")
        address = visit.without_secrets(visit.page.url.partition("#")[0]).partition("://")[2]
        page = address.removeprefix("www.").removeprefix(f"{visit.limits.site}/")
        show = {"site": visit.limits.site} | ({"page": _short(page)} if page else {})
        show |= {f"{n}. {one.name}": one.shown for n, one in enumerate(plan.inputs, 1)}
        if plan.key == LOAD:
            show["load"] = "\n".join(map(_short, sorted(visit.traffic.held)))
        elif plan.button or plan.key:
            show["press"] = plan.button.name if plan.button else "⏎"
        return {
            "show": show,
            "replaces": ["values", "press"],
            "version": await _version(visit, plan),
            "picture": base64.b64encode(picture).decode(),
        }

    async def fill(self, values: Values, press: str = "", expected_version: str = "") -> Result:
        """Type all of a form's values {ref: text, option or on/off}; press a ref or `enter`."""
        visit = self._browser.visit
        plan = await _planned(visit, values, press)
        if await _version(visit, plan) != expected_version:
            raise Problem("FORBIDDEN", "The page has changed since the card was made.")
        if plan.inputs:
            visit.was_typed_in = True
            await visit.make_private()
        # What the next page asks for was not approved, unless loading it is the step.
        step = Step(2, frozenset(visit.traffic.held)) if plan.key == LOAD else Step()
        visit.limits.step, visit.traffic.takes_file = step, "file"
        try:
            await _put_in(plan, step)
            await _press(visit, plan)
            await visit.settle(_MAX_STEP_SECONDS, _STEP_QUIET_SECONDS)
            visit.limits.step = None
            if step.is_in_doubt:
                raise Problem("OUTCOME_UNKNOWN", f"The site did not answer, or failed. {_LOOK}")
            return await self._reading.arrived(visit)
        except Problem:
            raise
        except Exception:
            raise Problem("OUTCOME_UNKNOWN", f"The page failed in mid-step. {_LOOK}") from None
        finally:
            visit.limits.step = None


def _short(text: str) -> str:
    return text[:99] + "…" * (len(text) > 99)


async def _put_in(plan: _Plan, step: Step) -> None:
    try:
        for one in plan.inputs:
            if one.is_tick:
                await one.handle.set_checked(_TICKS[one.value.lower()])
            elif one.field["tag"] == "select":
                await one.handle.select_option(label=one.value)
            else:
                await one.handle.fill(one.value)
        if plan.button:
            await plan.button.handle.click(trial=True)
    except Error:
        if step.writes:
            raise
        words = "Nothing was pressed: a field or the button is covered, disabled or gone."
        raise Problem("UNAVAILABLE", words) from None


async def _press(visit: Visit, plan: _Plan) -> None:
    if plan.button:
        await plan.button.handle.click(timeout=1000 * LOAD_SECONDS)
    elif plan.key == LOAD:  # a reload would post a form again
        await visit.page.goto(visit.page.url.partition("#")[0], timeout=1000 * LOAD_SECONDS)
    elif plan.key == ENTER:
        await plan.inputs[-1].handle.press("Enter", timeout=1000 * LOAD_SECONDS)


async def _planned(visit: Visit, values: dict[str, str], press: str) -> _Plan:
    key = press.lower() if press.lower() in (ENTER, LOAD) else ""
    if (
        not (values or press)
        or len(values) > _MAX_FIELDS
        or (key and bool(values) == (key == LOAD))
    ):
        words = f"Give up to {_MAX_FIELDS} values, or a ref to press. "
        words += "`enter` needs values, and `load` takes none."
        raise Problem("INVALID_INPUT", words)
    if not visit.is_on_its_site:
        raise Problem("INVALID_INPUT", "No page is open. Use browse__open first.")
    if key == LOAD and not visit.traffic.held:
        raise Problem("INVALID_INPUT", "No request of this page was held.")
    text = await snapshot(visit)
    inputs = [await _target(visit, text, ref, value) for ref, value in values.items()]
    button = await _target(visit, text, press) if press and not key else None
    plan = _Plan(inputs, button, key)
    found = [needs.of_button(button.name)] if button else []
    for one in plan.targets:  # a form with a password or a card is the person's as a whole
        found += map(needs.of_field, (one.field, *await one.handle.evaluate(_FORM_FIELDS)))
    if need := needs.chief(found):
        raise Problem("FORBIDDEN", HANDED_OVER, visit.handoff(need))
    for one in inputs:
        _check_value(one)
    return plan


async def _target(visit: Visit, text: str, ref: str, value: str = "") -> _Target:
    handle = await element(visit, ref)
    field, frame = await handle.evaluate(needs.DESCRIBE), await handle.owner_frame()
    others = {sites.site_of(url) for url in (field["action"], frame.url if frame else "")}
    if others - {visit.limits.site, ""}:
        words = "That form belongs to another site. Only they can send it: use browse__hand_over."
        raise Problem("FORBIDDEN", words)
    line = re.search(rf'- \W?[a-z]+ "(.*)"[^"\n]*\[ref={re.escape(ref)}\]', text)
    name = (line and line[1]) or field["label"] or field["name"] or await handle.inner_text()
    return _Target(handle, field, " ".join(name.split())[:_MAX_LABEL_CHARACTERS] or "?", value)


def _check_value(one: _Target) -> None:
    """Refuse what the browser would cut or drop, since the card would then not be true."""
    field, mistake = one.field, ""
    can_type = field["tag"] in ("input", "textarea", "select") or field["editable"]
    if field["locked"] or not can_type or field["type"] in _NOT_TYPED_IN:
        mistake = "takes no value; a button goes in `press`"
    elif one.is_tick and one.value.lower() not in _TICKS:
        mistake = "takes on or off"
    elif field["tag"] == "select" and one.value not in field["options"]:
        mistake = f"takes one of: {', '.join(field['options'])}"
    elif (shape := _SHAPES.get(field["type"])) and not _has_shape(one.value, shape):
        mistake = f"takes a value like {shape}"
    elif 0 <= field["room"] < len(one.value):
        mistake = f"takes up to {field['room']} characters"
    elif field["tag"] == "input" and "\n" in one.value:
        mistake = "takes one line"
    if mistake:
        raise Problem("INVALID_INPUT", f"“{one.name}” {mistake}.")


def _has_shape(value: str, example: str) -> bool:
    return value == "" or re.sub(r"\d", "0", value) == re.sub(r"\d", "0", example)


async def _version(visit: Visit, plan: _Plan) -> str:
    try:
        forms = [await one.handle.evaluate(_FORM) for one in plan.targets]
        screen = (visit.id, visit.page.url, await snapshot(visit), forms)
    except Error:
        raise Problem("UNAVAILABLE", "The page is changing. Read it again.") from None
    return hashlib.sha256(json.dumps(screen).encode()).hexdigest()
