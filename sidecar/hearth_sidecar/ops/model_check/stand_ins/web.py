"""A search provider that speaks Tavily's protocol, and finds one page whatever is asked."""

import json
from email.message import Message

from hearth_sidecar.ops.demo.loopback import Answer, LoopbackServer

_SNIPPET_CHARACTERS = 60  # so that the rest takes opening the page


class Web:
    def __init__(self) -> None:
        self.page = ""
        self.server = LoopbackServer(self._respond)

    def _respond(self, path: str, _headers: Message, body: bytes) -> Answer:
        url = f"{self.server.url}/page"
        if path == "/search":
            hit = {"url": url, "content": f"{self.page[:_SNIPPET_CHARACTERS]}…"}
            return Answer.json({"results": [hit] if self.page else []})
        if path == "/extract" and url in json.loads(body)["urls"]:
            return Answer.json({"results": [{"url": url, "raw_content": self.page}]})
        return Answer.json({}, 404)
