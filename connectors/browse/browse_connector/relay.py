"""The host's relay, which has the browser, its proxy and its owner's logins."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import quote

import httpx2

from .errors import Problem

_MAX_LOGIN_BYTES = 2_000_000


@dataclass
class Login:
    """A stored format: later releases must read it."""

    storage: Any  # Playwright's storage state
    helpers: list[str] = field(default_factory=list)  # other hosts that its pages load from


class Relay:
    def __init__(self, address: str) -> None:
        self.address = address
        self._http = httpx2.AsyncClient(trust_env=False, timeout=30, verify=False)  # on loopback

    async def allow_only(self, places: list[str]) -> None:
        (await self._http.put(f"{self.address}/hosts", json=places)).raise_for_status()

    async def login(self, site: str) -> Login | None:
        response = await self._http.get(f"{self.address}/login/{quote(site)}")
        if response.status_code == 403:
            raise Problem("FORBIDDEN", "They are signed in there. Open it by its plain address.")
        return Login(**response.json()) if response.raise_for_status().content else None

    async def keep(self, site: str, login: Login) -> None:
        """Of a site that stores too much, its databases go first, and then all but the cookies."""
        origins = login.storage["origins"]
        for fewer in (origins, [{**one, "indexedDB": []} for one in origins], []):
            body = json.dumps(asdict(Login(login.storage | {"origins": fewer}, login.helpers)))
            if len(body) <= _MAX_LOGIN_BYTES:
                break
        response = await self._http.put(f"{self.address}/login/{quote(site)}", content=body)
        response.raise_for_status()
