"""The editor's document: a title and a list of components, each typed by `@ctype`."""

import uuid
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ..lines import Existing, Line, Text, tidy
from .tab import Tab

Node = dict[str, Any]

_EDITOR = "Object.values(window.SmartEditor._editors)[0]"
_KINDS = {"image": "photo", "sticker": "sticker", "placesMap": "map"}


@dataclass(frozen=True)
class Document:
    data: Node

    @property
    def draft_id(self) -> str:
        return str(self.data.get("documentId") or "")

    @property
    def title(self) -> str:
        return tidy(" ".join(map(_text_of, self._heading.get("title") or ())))

    @property
    def lines(self) -> list[Text | Existing]:
        return [line for line, _ in self._body()]

    @property
    def outline(self) -> list[Text | str]:
        """Texts, and the kinds of all else. The editor adds empty paragraphs, so none count."""
        lines = (line if isinstance(line, Text) else line.kind for line in self.lines)
        return [line for line in lines if line != Text("")]

    def as_copy(self, title: str) -> "Document":
        """The document without its id, so that saving it makes a new draft."""
        return Document(self._with(title, self._components).data | {"documentId": ""})

    def rewritten(self, title: str, body: Sequence[Line]) -> "Document":
        """A line that stays keeps its node, and so its formatting and links."""
        kept: dict[Line, deque[Node]] = defaultdict(deque)
        for line, node in self._body():
            kept[line].append(node)

        def paragraph(line: Text) -> Node:
            same = kept[Text(tidy(line.text))]
            return same.popleft() if same else _paragraph(line.text)

        components = [self._heading]
        for is_text, run in groupby(body, lambda line: isinstance(line, Text)):
            if is_text:
                value = [paragraph(line) for line in run if isinstance(line, Text)]
                components.append(_node("text", layout="default", value=value))
            else:
                components += [kept[line].popleft() for line in run]
        return self._with(title, components)

    @property
    def _components(self) -> list[Node]:
        return list(self.data["document"]["components"])

    @property
    def _heading(self) -> Node:
        (heading,) = (one for one in self._components if one["@ctype"] == "documentTitle")
        return heading

    def _body(self) -> Iterator[tuple[Text | Existing, Node]]:
        seen: Counter[str] = Counter()
        for component in self._components:
            if component["@ctype"] == "text":
                yield from ((Text(tidy(_text_of(one))), one) for one in component["value"])
            elif component["@ctype"] != "documentTitle":
                kind = _KINDS.get(component["@ctype"], "object")
                seen[kind] += 1
                yield Existing(kind, seen[kind]), component

    def _with(self, title: str, components: list[Node]) -> "Document":
        old = self._heading
        new = old if title == self.title else old | {"title": [_paragraph(title)]}
        changed = {"components": [new if one is old else one for one in components]}
        return Document(self.data | {"document": self.data["document"] | changed})


async def read(tab: Tab) -> Document:
    return Document(dict(await tab.page.evaluate(f"{_EDITOR}.getDocumentData()")))


async def write(tab: Tab, document: Document) -> None:
    await tab.page.evaluate(f"data => {{ {_EDITOR}.setDocumentData(data) }}", document.data)


def _text_of(paragraph: Node) -> str:
    return "".join(node.get("value") or "" for node in paragraph["nodes"])


def _paragraph(text: str) -> Node:
    return _node("paragraph", nodes=[_node("textNode", value=text)])


def _node(ctype: str, **fields: Any) -> Node:
    return {"id": f"SE-{uuid.uuid4()}", "@ctype": ctype, **fields}
