"""Other sites' scripts and styles, kept while a page may load them and given back once it may not.

Asking for the same address again could carry data in a header, or in the choice itself."""

import base64
from typing import Any

from playwright.async_api import CDPSession

_KINDS = ("Script", "Stylesheet")
_MAX_CHARACTERS = 30_000_000
_HEADERS = ("content-type", "access-control-allow-origin", "cross-origin-resource-policy")


class Assets:
    def __init__(self) -> None:
        self._responses: dict[str, dict[str, Any]] = {}
        self._room = _MAX_CHARACTERS

    def wants(self, event: dict[str, Any]) -> bool:
        return event["resourceType"] in _KINDS and self._room > 0

    def response_to(self, url: str) -> dict[str, Any] | None:
        return self._responses.get(url)

    async def keep(self, session: CDPSession, event: dict[str, Any]) -> None:
        if event.get("responseStatusCode") != 200:
            return
        got = await session.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
        body = (
            got["body"] if got["base64Encoded"] else base64.b64encode(got["body"].encode()).decode()
        )
        headers = [one for one in event["responseHeaders"] if one["name"].lower() in _HEADERS]
        self._room -= len(body)
        if self._room >= 0:
            response = {"responseCode": 200, "responseHeaders": headers, "body": body}
            self._responses[event["request"]["url"]] = response
