"""/ai, and what a person is told when their own AI account fails."""

from urllib.parse import urlsplit

from ..chat.commands import Asked, rows
from ..chat.messages import Outgoing
from ..hermes import api_keys
from ..hermes.provider_errors import ABOUT_THE_KEY, Failure
from ..identity.run import Run
from ..wire import ai_accounts as wire
from ..wire.base import Declined
from ..wire.i18n import say

RULE = "own_account"  # the reason for which such a run ends


def ai(asked: Asked) -> Outgoing:
    """Show whose AI account pays for your answers, with buttons to use your own."""
    action = asked.argument.lower()
    if action == "connect":
        return _link(asked)
    if action == "disconnect":
        asked.sidecar.call(wire.END_AI_ACCOUNT, asked.speaker)
        return asked.reply("ai.disconnected")
    return ai_menu(asked)


def ai_menu(asked: Asked) -> Outgoing:
    if own := asked.sidecar.call(wire.AI_ACCOUNT, asked.speaker).site:
        buttons = [
            asked.button("ai.replace", "/ai connect"),
            asked.button("ai.disconnect", "/ai disconnect"),
        ]
        return Outgoing(asked.say("ai.own", site=urlsplit(own).netloc), rows(buttons, 1))
    if asked.person.role == "child":
        return asked.reply("ai.adults_only")
    if site := api_keys.house_site():
        offer = asked.button("ai.connect", "/ai connect")
        return asked.reply("ai.house", offer, site=urlsplit(site).netloc)
    return asked.reply("ai.impossible")


def _link(asked: Asked) -> Outgoing:
    if not (site := api_keys.house_site()):
        raise Declined("ai.impossible")
    request = wire.StartAiAccount(account=asked.account, site=site)
    made = asked.sidecar.call(wire.START_AI_ACCOUNT, request)
    message = "connect.link_local" if made.local else "connect.link"
    return asked.reply(message, title=made.title, link=made.link)


def trouble_in(failure: Failure) -> wire.Trouble | None:
    """What is wrong with the account, if anything. Hermes must never see such a failure: it would
    take the house's key for the failing one, and set that aside."""
    if failure.reason == "billing" or failure.status == 402:
        return "no_credit"
    if "rate_limit" in failure.reason or failure.status == 429:
        return "rate_limit"
    if failure.reason == "content_policy_blocked":
        return None
    return "refused" if failure.reason in ABOUT_THE_KEY or failure.status in (401, 403) else None


def give_up(run: Run, trouble: wire.Trouble) -> str:
    """End the run, and return what to answer. The way out takes buttons, since no model can
    help now, so it comes as a notice in the person's own chat."""
    run_id = run.snapshot.run_id
    failed = wire.AiAccountFailed(run_id=run_id, trouble=trouble, attended=run.is_in_chat)
    run.sidecar.call(wire.AI_ACCOUNT_FAILED, failed)
    run.refused_for, run.refusal = RULE, say(run.snapshot.person.language, "ai.stopped")
    return run.refusal
