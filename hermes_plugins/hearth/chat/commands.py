"""What a chat command is handed. Commands are answered by code, with no model call."""

from collections.abc import Callable
from dataclasses import dataclass

from ..sidecar import Sidecar
from ..wire.base import Speaker
from ..wire.i18n import say
from ..wire.locales import date_words, moment_words
from ..wire.outbox import Button
from ..wire.outbox import rows as rows
from ..wire.people import Address, PersonView
from .messages import Outgoing


@dataclass(frozen=True)
class Asked:
    sidecar: Sidecar
    account: str
    person: PersonView
    argument: str = ""
    channel: str = "command"  # or `tap`
    message_id: str = ""  # of the message that was tapped or replied to
    tapped_label: str = ""
    tapped_text: str = ""
    tapped_among: tuple[str, ...] = ()
    run_id: str = ""  # when the model brought up this menu
    group: Address | None = None  # the chat, when it is not the person's own
    phone_language: str = ""  # as the platform gives it

    @property
    def speaker(self) -> Speaker:
        return Speaker(account=self.account)

    def say(self, message: str, **params: object) -> str:
        return say(self.person.language, message, **params)

    def reply(self, message: str, *buttons: Button, **params: object) -> Outgoing:
        return Outgoing(self.say(message, **params), rows(list(buttons)))

    def button(self, label: str, command: str, **params: object) -> Button:
        return Button(label=self.say(label, **params), command=command)

    def local_time(self, moment: float) -> str:
        return moment_words(self.person.local(moment), self.person.language)

    def local_date(self, moment: float) -> str:
        return date_words(self.person.local(moment), self.person.language)


Command = Callable[[Asked], Outgoing | None]
