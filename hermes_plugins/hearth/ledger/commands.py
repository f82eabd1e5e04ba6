"""/spend, /tier and /why."""

from collections.abc import Iterator

from ..chat.commands import Asked
from ..chat.messages import Outgoing
from ..wire import ledger as wire
from ..wire.display import tool_title
from ..wire.i18n import one_line, quoted
from ..wire.money import bar, cost_words, limit_words
from ..wire.outbox import Button
from ..wire.runs import MODEL_CALL

_BACK_TO_USUAL = "usual"
_AS_DEFAULT = "default"


def spend(asked: Asked) -> Outgoing | None:
    """Show what you have spent, and what is left of your budget."""
    verb, _, whom = asked.argument.partition(" ")
    if verb.lower() == "topup":
        asked.sidecar.call(wire.TOP_UP, wire.TopUp(account=asked.account, whom=whom.strip()))
        return None
    return spend_menu(asked)


def spend_menu(asked: Asked) -> Outgoing:
    language = asked.person.language
    spending = asked.sidecar.call(wire.SPENDING, asked.speaker)
    lines = [
        asked.say(message, cost=cost_words(total, language), tokens=f"{total.tokens:,}")
        for message, total in (("spend.today", spending.today), ("spend.month", spending.month))
    ]
    if (own := spending.own_account).calls:
        lines.append(asked.say("ai.spent", cost=cost_words(own, language)))
    fullest: dict[str, float] = {}
    for limit in spending.limits:
        name, share = limit_words(limit, language), limit.used / limit.cap if limit.cap else 1
        fullest[name] = max(share, fullest.get(name, 0))
    lines += [f"\n{name}\n{bar(share)} {share:.0%}" for name, share in fullest.items()]
    return Outgoing("\n".join(lines))


def tier(asked: Asked) -> Outgoing:
    """Show the model tiers. `/tier NAME` chooses one."""
    words = asked.argument.split()
    as_default = _AS_DEFAULT in words
    name = " ".join(word for word in words if word != _AS_DEFAULT)
    if not name:
        return tier_menu(asked)
    chosen = "" if name == _BACK_TO_USUAL else name
    request = wire.ChooseModel(account=asked.account, name=chosen, as_default=as_default)
    asked.sidecar.call(wire.CHOOSE_MODEL, request)
    if as_default:
        return asked.reply("tier.for_good", name=_label(asked, chosen))
    always = asked.button("tier.always", f"/tier {name} {_AS_DEFAULT}")
    return asked.reply("tier.for_now", always, name=_label(asked, chosen))


def tier_menu(asked: Asked) -> Outgoing:
    menu = asked.sidecar.call(wire.MODEL_MENU, asked.speaker)
    usual = Button(label=_label(asked, ""), command=f"/tier {_BACK_TO_USUAL}")
    if not menu.choices:
        return asked.reply("tier.none", usual)
    buttons = [Button(label=_label(asked, c.name), command=f"/tier {c.name}") for c in menu.choices]
    return asked.reply("tier.heading", *buttons, usual, default=_label(asked, menu.default))


def why(asked: Asked) -> Outgoing:
    """Explain your last turn: the model, the tools and the cost."""
    story = asked.sidecar.call(
        wire.LAST_RUN, wire.LastRun(account=asked.account, except_run=asked.run_id)
    )
    return Outgoing("\n".join((asked.say("story.heading"), *_tell(asked, story))))


def _label(asked: Asked, name: str) -> str:
    return asked.say(f"tier.{name or 'usual'}") if name in ("", *wire.TIERS) else name


def _tell(asked: Asked, story: wire.RunStory, indent: str = "") -> Iterator[str]:
    language = asked.person.language
    yield indent + asked.say(
        "story.run",
        agent=story.agent,
        status=asked.say(f"story.{story.status}"),
        seconds=f"{story.seconds:.1f}",
        cost=cost_words(story.total, language),
        tokens=f"{story.total.tokens:,}",
        models=", ".join(story.models) or "-",
    )
    if story.memories_given:
        yield indent + asked.say("story.memories", count=story.memories_given)
    yield from (quoted(one_line(title)) for title in story.memories)
    for step in story.steps:
        thinking = step.tool == MODEL_CALL
        tool = asked.say("story.model_call") if thinking else tool_title(step.tool, language)
        yield indent + asked.say(f"story.{step.action}", tool=tool, rule=step.rule)
    if not story.steps:
        yield indent + asked.say("story.no_steps")
    for child in story.children:
        yield from _tell(asked, child, indent + "↳ ")
