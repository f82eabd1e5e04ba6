"""A numbered list with buttons, which stays within what a phone and Telegram can show."""

from collections.abc import Sequence

from ..wire.i18n import one_line, quoted
from ..wire.outbox import Button
from .commands import rows

_WITH_OWN_BUTTONS = 6  # past this, an item has only its number to tap
_NUMBERS_IN_A_ROW = 6
_LINE_LENGTH = 70


class Listing:
    def __init__(self, *lines: str) -> None:
        self.lines = list(lines)
        self._items: list[tuple[Sequence[Button], str]] = []

    def add(self, label: str, text: str, buttons: Sequence[Button], open_command: str) -> None:
        self._items.append((buttons, open_command))
        self.lines.append(f"{len(self._items)}. {label}")
        if text:
            self.lines.append(quoted(one_line(text.partition("\n")[0], _LINE_LENGTH)))

    def keyboard(self) -> tuple[tuple[Button, ...], ...]:
        numbered = list(enumerate(self._items, 1))
        if len(numbered) > _WITH_OWN_BUTTONS:
            numbers = [Button(label=str(n), command=command) for n, (_, command) in numbered]
            return rows(numbers, _NUMBERS_IN_A_ROW)
        return tuple(_row(n, buttons, command) for n, (buttons, command) in numbered)


def _row(number: int, buttons: Sequence[Button], open_command: str) -> tuple[Button, ...]:
    actions = (one for one in buttons[:2] if one.command != open_command)
    return (
        *(Button(label=f"{one.label} {number}", command=one.command) for one in actions),
        Button(label=f"⋯ {number}", command=open_command),
    )
