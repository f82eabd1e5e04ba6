"""Every hook and middleware, wired in one place.

Hermes treats an exception in any of them as consent, so each catches everything and refuses."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import connection, logs
from .approvals.runner import Runner
from .enforce.model_calls import Endpoint, ModelGuard
from .enforce.tool_calls import ToolGuard, refusal
from .hermes import auxiliary, session, telegram, tools, voice
from .hermes.api_modes import SILENCE
from .identity.roster import Roster
from .identity.turns import Turn, Turns
from .identity.typed import TypedWords
from .ingress import router, tool_table
from .ingress.door import Door
from .ledger import metering
from .people.halts import HaltKeepingSidecar
from .sidecar import Unavailable
from .wire import VERSION
from .wire.base import ToolSchema
from .wire.i18n import say
from .wire.languages import SOURCE_LANGUAGE
from .wire.outbox import HELLO, Hello

log = logging.getLogger(__name__)

_SKIP = {"action": "skip", "reason": "hearth"}


def install(ctx: Any, serving: threading.Event | None = None) -> None:
    """`serving` is set when the first message or turn arrives."""
    serving = serving or threading.Event()
    logs.keep_private()
    link = connection.load(Path(__file__).parent)
    token = link.token.get_secret_value()
    config = tools.configuration()
    sidecar = HaltKeepingSidecar(link.mcp_url, token, hermes_home=Path(__file__).parents[2])

    def register_tool(tool: ToolSchema) -> None:
        # The gate runs these itself. A call that reaches this handler has gone around it.
        ctx.register_tool(tool.name, tools.TOOLSET, tool.model_dump(), _always(refusal("1.error")))

    typed, roster = TypedWords(), Roster(sidecar, register_tool)
    turns = Turns(sidecar, typed, link.private_folders)
    runner = Runner(
        sidecar,
        ctx.dispatch_tool,
        secrets=tools.secret_finder(config, token),
        private_folders=link.private_folders,
    )
    door = Door(sidecar, roster, typed, runner, turns, getattr(ctx, "inject_message", None))
    own_tools = tool_table.own_tools(door)
    tool_guard = ToolGuard(turns, runner, own_tools, door.show_progress)
    model_guard = ModelGuard(turns, roster)
    auxiliary_calls = auxiliary.AuxiliaryCalls(
        lambda turn_id, call: metering.report_other(sidecar, turns.running(turn_id), call)
    )
    # Neither guards anything, so a failure of theirs must not refuse the message or the call.
    follow_turn = _refusing_with(None)(auxiliary_calls.follow_turn)
    reword_failed_turns = _refusing_with(None)(model_guard.provider.failed_turns.listen)

    @_refusing_with(_SKIP)
    def pre_gateway_dispatch(event: Any, gateway: Any, **_: Any) -> dict[str, str] | None:
        serving.set()
        reword_failed_turns(gateway=gateway)
        return None if door.admits(event, gateway) else _SKIP

    @_refusing_with(None)  # a turn that was not noted gets no run
    def pre_llm_call(turn_id: str, session_id: str, platform: str, **given: Any) -> None:
        serving.set()
        account = session.account_of(platform, given.get("sender_id"))
        history = given["conversation_history"]
        turn = Turn(
            session_id,
            platform,
            account,
            given["user_message"],
            previous_text=session.previous_user_text(history),
            previous_unanswered=session.is_previous_unanswered(history),
            resumes_nothing=session.resumes_nothing(given["user_message"], history),
        )
        turns.begin(turn_id, turn)

    @_refusing_with(None)
    def subagent_start(parent_turn_id: str, child_session_id: str, **_: Any) -> None:
        turns.adopt(parent_turn_id, child_session_id)

    def llm_execution(request: Any = None, next_call: Any = None, **given: Any) -> Any:
        # Catches for itself, because the provider's errors must reach Hermes.
        endpoint = Endpoint(*(str(given.get(name) or "") for name in Endpoint._fields))
        turn_id = str(given.get("turn_id"))
        follow_turn(turn_id=turn_id)
        return model_guard.around_call(request, next_call, turn_id, endpoint)

    @_refusing_with(refusal("1.error"))
    def tool_execution(tool_name: str, args: Any, next_call: Any, **given: Any) -> Any:
        return tool_guard.around_call(tool_name, args, next_call, str(given.get("turn_id")))

    @_refusing_with(SILENCE)
    def transform_llm_output(response_text: str, session_id: str, **_: Any) -> str | None:
        filtered = model_guard.final_reply(response_text, session_id)
        return None if filtered == response_text else filtered

    @_refusing_with(None)
    def on_session_end(turn_id: str = "", **_: Any) -> None:
        # Off the turn's thread, so that a hanging sidecar cannot hold back the reply.
        _quietly(lambda: turns.end(turn_id))

    for hook in (
        pre_gateway_dispatch,
        pre_llm_call,
        subagent_start,
        transform_llm_output,
        on_session_end,
    ):
        ctx.register_hook(hook.__name__, hook)
    for name in auxiliary.HOOKS if auxiliary.has_hooks() else ():
        ctx.register_hook(name, _refusing_with(None)(getattr(auxiliary_calls, name)))
    if voice.has_language_hook():
        ctx.register_hook(voice.LANGUAGE_HOOK, _refusing_with(None)(voice.language_hint))
    ctx.register_middleware("llm_execution", llm_execution)
    ctx.register_middleware("tool_execution", tool_execution)
    if hasattr(ctx, "register_platform_handler"):
        ctx.register_platform_handler(telegram.PLATFORM, door.telegram_connects)
    for tool in own_tools:
        register_tool(tool.schema())
    for name in router.IN_THE_MENU:
        description = say(SOURCE_LANGUAGE, f"help.menu_{name}")
        ctx.register_command(name, _always(say(SOURCE_LANGUAGE, "chat.use_chat")), description)
    tools.offer_guarded_toolsets(config)
    _quietly(lambda: sidecar.call(HELLO, Hello(plugin_version=VERSION)))


def _refusing_with(answer: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(callback: Callable[..., Any]) -> Callable[..., Any]:
        def closed(**given: Any) -> Any:
            try:
                return callback(**given)
            except Exception:
                log.exception("Hearth's %s failed and refused", callback.__name__)
                return answer

        closed.__name__ = callback.__name__
        return closed

    return decorate


def _always(answer: str) -> Callable[..., str]:
    return lambda *_args, **_kwargs: answer


def _quietly(call: Callable[[], object]) -> None:
    """For a call to the sidecar that it can do without."""

    def run() -> None:
        with suppress(Unavailable):
            call()

    threading.Thread(target=run, name="hearth-quiet-call", daemon=True).start()
