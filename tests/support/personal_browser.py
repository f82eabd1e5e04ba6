"""People's browsers in the tests' Docker engine, and a person's hands on a browser's screen."""

import json
import re
from pathlib import Path

import httpx2
import pytest

from hearth_sidecar.core.people import directory
from hearth_sidecar.features.browser import container, settings
from hearth_sidecar.features.connectors.folder import built_in
from hearth_sidecar.ops.demo.loopback import wait_for

from .docker_engine import files_of_python, image_of
from .house import link_of

IMAGE = "hearth-test-browser"

_CHROMIUM = Path("/usr/lib/chromium")
_NOT_NEEDED = re.compile(r"libVk|locales/(?!en-US)")
# The tests' sites sign their own certificates.
_START = f'#!/bin/sh\nexec {_CHROMIUM}/chromium --ignore-certificate-errors "$@"\n'


def add_image(engine):
    """An image of this machine's Chromium, since the tests pull nothing."""
    if not (_CHROMIUM / "chromium").exists():
        pytest.skip("The image of a browser is made of Debian's: apt-get install chromium")
    if not engine.api.images(IMAGE):
        folders = (_CHROMIUM, Path("/etc/fonts"), Path("/usr/share/fonts"))
        found = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
        for name in ("softokn3", "freeblpriv3", "nssckbi"):  # which NSS loads by name
            found += Path("/usr/lib").glob(f"*/lib{name}.*")
        files = [*files_of_python(), *(f for f in found if not _NOT_NEEDED.search(str(f)))]
        engine.add_image(IMAGE, image_of(files, {"usr/bin/chromium": _START}))


def switch_on(house, engine, sites, **limits):
    """`sites` maps each `name:port` that exists to a port on loopback."""
    add_image(engine)
    house.turn_seconds = 150  # a browser's start is slow on a busy machine
    routes = {place: f"127.0.0.1:{port}" for place, port in sites.items()}
    chosen = {"engine": engine.address, "image": IMAGE, "also_reachable": routes}
    settings.save(house.home, settings.BrowserSettings(**chosen, **limits))


def add_driver(house):
    house.add_connector(built_in() / "browse")


def containers_of(house, engine, phone):
    with house.store.transaction() as tx:
        person_id = directory.named(tx, phone.name).id
    return engine.api.containers(all=True, filters={"label": f"{container.LABEL}={person_id}"})


class Screen:
    """The page of a hand-off card, through the posts that its buttons make."""

    def __init__(self, card):
        self.link, self.html = link_of(card), ""
        self.press("look")

    def press(self, button, **more):
        return self._post(do=button, **more)

    def tap(self, x, y):
        return self._post(x=str(x), y=str(y))

    def type(self, text, button="type"):
        return self.press(button, text=text)

    def _post(self, **form):
        form["view"] = "".join(re.findall(r'name="view" value="(\w+)"', self.html)[:1])
        response = httpx2.post(self.link, data=form, follow_redirects=True, timeout=120)
        assert response.status_code == 200, response.text[-1500:]
        self.html = response.text
        return self


def result_of(request):
    """What the last tool has told the model."""
    text = request.results[-1]
    return json.loads(text[text.index("{") : text.rindex("}") + 1])


def ref_of(page, line):
    """The ref of the first element whose line in a snapshot has this text."""
    return re.search(rf"{re.escape(line)}[^\n]*?\[ref=(\w+)\]", page)[1]


def woken_by(house, act):
    """The request in which the model hears how a card has ended."""
    before = len(house.model.requests)
    act()
    return wait_for(lambda: house.model.requests[before:], "the model to be woken", 150)[0].said


def approve(house, phone, card, label="Approve"):
    said = woken_by(house, lambda: phone.tap(card, label))
    house.wait_until_idle()
    return said
