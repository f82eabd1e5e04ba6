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
from .visit import LOAD_SECONDS, Visit

ENTER, LOAD = "enter", "load"

_MAX_FIELDS = 40
_MAX_STEP_SECONDS, _STEP_QUIET_SECONDS = 10, 1
_MAX_LABEL_CHARACTERS = 60
_TICKS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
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
        return (
            "☑"
            if self.is_tick and _TICKS[self.value.lower()]
            else "☐"
            if self.is_tick
            else self.value
        )


@dataclass(frozen=True)
class _Step:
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
        step = await _planned(visit, values, press)
        for first in step.targets[:1]:
            await first.handle.evaluate(
                "(e) => e.scrollIntoView({block: 'center', behavior: 'instant'})"
            )
        picture = await visit.page.screenshot(type="jpeg", quality=60, scale="css")
        page = visit.without_secrets(visit.page.url.partition("#")[0])
        show = {"site": visit.limits.site, "page": page[:99] + "…" * (len(page) > 99)}
        show |= {f"{n}. {one.name}": one.shown for n, one in enumerate(step.inputs, 1)}
        if step.key == LOAD:
            show["load"] = "✓"
        elif step.button or step.key:
            show["press"] = step.button.name if step.button else "⏎"
        return {
            "show": show,
            "replaces": ["values", "press"],
            "version": await _version(visit, step),
            "picture": base64.b64encode(picture).decode(),
        }

    async def fill(self, values: Values, press: str = "", expected_version: str = "") -> Result:
        """Type a whole screen's values {ref: text, option or on/off}; press a ref or `enter`."""
        visit = self._browser.visit
        step = await _planned(visit, values, press)
        if await _version(visit, step) != expected_version:
            raise Problem("FORBIDDEN", "The page has changed since the card was made.")
        if step.inputs:
            await visit.make_private()
        # What the next page asks for was not approved, unless loading it is the step.
        visit.limits.step_pages = 2 if step.key == LOAD else 1
        try:
            await _carry_out(visit, step)
            await visit.settle(_MAX_STEP_SECONDS, _STEP_QUIET_SECONDS)
            visit.limits.step_pages = 0
            return await self._reading.arrived(visit)
        except Exception:
            words = "The page failed in mid-step. Read it to see what happened."
            raise Problem("OUTCOME_UNKNOWN", words) from None
        finally:
            visit.limits.step_pages = 0


async def _carry_out(visit: Visit, step: _Step) -> None:
    for one in step.inputs:
        if one.is_tick:
            await one.handle.set_checked(_TICKS[one.value.lower()])
        elif one.field["tag"] == "select":
            await one.handle.select_option(label=one.value)
        else:
            await one.handle.fill(one.value)
    if step.button:
        await step.button.handle.click(timeout=1000 * LOAD_SECONDS)
    elif step.key == LOAD:  # a reload would post a form again
        await visit.go_to(visit.page.url.partition("#")[0])
    elif step.key == ENTER:
        await step.inputs[-1].handle.press("Enter", timeout=1000 * LOAD_SECONDS)


async def _planned(visit: Visit, values: dict[str, str], press: str) -> _Step:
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
    text = await snapshot(visit)
    inputs = [await _target(visit, text, ref, value) for ref, value in values.items()]
    button = await _target(visit, text, press) if press and not key else None
    step = _Step(inputs, button, key)
    found = [needs.of_button(button.name)] if button else []
    for one in step.targets:  # a form with a password or a card is the person's as a whole
        found += map(needs.of_field, (one.field, *await one.handle.evaluate(_FORM_FIELDS)))
    if need := next(filter(None, found), ""):
        raise Problem("FORBIDDEN", HANDED_OVER, {"need": need, "url": visit.page.url})
    for one in inputs:
        _check_value(one)
    return step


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
    field, mistake = one.field, ""
    can_type = field["tag"] in ("input", "textarea", "select") or field["editable"]
    if field["locked"] or not can_type or field["type"] in _NOT_TYPED_IN:
        mistake = "takes no value; a button goes in `press`"
    elif one.is_tick and one.value.lower() not in _TICKS:
        mistake = "takes on or off"
    elif field["tag"] == "select" and one.value not in field["options"]:
        mistake = f"takes one of: {', '.join(field['options'])}"
    if mistake:
        raise Problem("INVALID_INPUT", f"“{one.name}” {mistake}.")


async def _version(visit: Visit, step: _Step) -> str:
    try:
        forms = [await one.handle.evaluate(_FORM) for one in step.targets]
        screen = (visit.id, visit.page.url, await snapshot(visit), forms)
    except Error:
        raise Problem("UNAVAILABLE", "The page is changing. Read it again.") from None
    return hashlib.sha256(json.dumps(screen).encode()).hexdigest()
