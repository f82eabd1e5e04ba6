"""Lending a fresh browser to another connector. Only the host calls this."""

from typing import Any

from .browser import Browser
from .reading import Result
from .relay import Login
from .sites import site_of


class Lending:
    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    async def lend(self, url: str, hosts: list[str]) -> Result:
        login = await self._browser.relay.login(site_of(url))
        cookies = [one for one in login.storage["cookies"] if reaches(one, hosts)] if login else []
        async with await self._browser.connect() as chromium:
            await chromium.contexts[0].add_cookies(cookies)
        return {}

    async def take_back(self, url: str, hosts: list[str]) -> Result:
        """Keep the cookies that the site has renewed."""
        if login := await self._browser.relay.login(site_of(url)):
            async with await self._browser.connect() as chromium:
                lent = [one for one in await chromium.contexts[0].cookies() if reaches(one, hosts)]
            others = [one for one in login.storage["cookies"] if not reaches(one, hosts)]
            storage = login.storage | {"cookies": [*others, *lent]}
            await self._browser.relay.keep(site_of(url), Login(storage, login.helpers))
        return {}


def reaches(cookie: Any, hosts: list[str]) -> bool:
    """Whether a browser would send this cookie to one of these `host:port` patterns."""
    domain: str = cookie["domain"]
    for host in (one.rpartition(":")[0] for one in hosts):
        is_beneath = host.startswith("*.") and domain.endswith(host[1:])
        is_above = domain.startswith(".") and f".{host}".endswith(domain)
        if host == domain or is_beneath or is_above:
            return True
    return False
