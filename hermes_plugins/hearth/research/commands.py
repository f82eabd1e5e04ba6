"""/research."""

import re

from ..chat.commands import Asked
from ..chat.listing import Listing
from ..chat.messages import Outgoing
from ..gate.addresses import urls_in
from ..wire import research as wire
from ..wire.attention import SHORT_ID_LENGTH
from ..wire.i18n import one_line, quoted

# Anything else after the command is a new question.
_ABOUT_ONE = re.compile(rf"(read|cancel|retry) ([0-9a-f]{{{SHORT_ID_LENGTH}}})")
_ACTIONS = {"read": wire.OPEN, "cancel": wire.CANCEL, "retry": wire.RETRY}
_QUESTION_SHOWN = 300


def research(asked: Asked) -> Outgoing | None:
    """List your research jobs. `/research QUESTION` queues one."""
    if not asked.argument:
        return research_menu(asked)
    found = _ABOUT_ONE.fullmatch(asked.argument)
    if found is None:
        urls = urls_in(asked.argument)
        request = wire.Ask(account=asked.account, question=asked.argument, known_urls=urls)
        asked.sidecar.call(wire.ASK, request)
        return None  # the sidecar's receipt is the reply
    job = asked.sidecar.call(_ACTIONS[found[1]], wire.JobRef(account=asked.account, id=found[2]))
    text = f"{job.label}\n{quoted(one_line(job.question, _QUESTION_SHOWN))}"
    if job.answer:
        text += f"\n\n{quoted(job.answer)}"
    buttons = () if job.status == "completed" else job.buttons
    return Outgoing(text, (buttons,) if buttons else ())


def research_menu(asked: Asked) -> Outgoing:
    jobs = asked.sidecar.call(wire.RECENT, asked.speaker).jobs
    if not jobs:
        return asked.reply("research.none")
    listing = Listing(asked.say("research.heading"))
    for job in jobs:
        listing.add(job.label, job.question, job.buttons, f"/research read {job.id}")
    return Outgoing("\n".join(listing.lines), listing.keyboard())
