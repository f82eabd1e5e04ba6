"""Requests and responses in Hermes's three API modes. Requests are only ever changed on a copy."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import SimpleNamespace as Shape
from typing import Any

from ..wire.base import ToolSchema

SILENCE = "NO_REPLY"  # a reply that the gateway does not deliver
COMPRESSION_MARKER = "[CONTEXT COMPACTION"

ModelRequest = dict[str, Any]

_MODES = ("chat_completions", "anthropic_messages", "codex_responses")
_TEXT_PARTS = ("text", "input_text", "output_text")
_DECLINED = ("refusal", "content_filter")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_TOOL_NAME = re.compile(r"[\w-]{1,128}", re.ASCII)
# Some providers keep these names for tools of their own, so ours go out under an alias.
_SEARCH_ALIAS = "hermes_web_search"
_ALIASES = {_SEARCH_ALIAS: "web_search", "hermes_search_files": "search_files"}


def is_supported(mode: str) -> bool:
    return mode in _MODES


def answer(mode: str, text: str) -> Any:
    """A response in the model's place."""
    if mode == "anthropic_messages":
        return Shape(content=[Shape(type="text", text=text)], stop_reason="end_turn", usage=None)
    if mode == "codex_responses":
        content = [Shape(type="output_text", text=text)]
        item = Shape(type="message", role="assistant", status="completed", content=content)
        return Shape(status="completed", output=[item], usage=None)
    message = Shape(role="assistant", content=text, tool_calls=None)
    return Shape(choices=[Shape(message=message, finish_reason="stop")], usage=None)


def edit_reply(mode: str, response: Any, edit: Callable[[str], str]) -> None:
    if mode == "anthropic_messages":
        holders = [(block, "text") for block in getattr(response, "content", None) or ()]
    elif mode == "codex_responses":
        items = getattr(response, "output", None) or ()
        holders = [(part, "text") for item in items for part in _field(item, "content") or ()]
    else:
        holders = [
            (choice.message, "content") for choice in getattr(response, "choices", None) or ()
        ]
    for holder, name in holders:
        text = _field(holder, name)
        if isinstance(text, str) and (edited := edit(text)) != text:
            _set_field(holder, name, edited)


def reply_text(mode: str, response: Any) -> str:
    pieces: list[str] = []

    def collect(text: str) -> str:
        pieces.append(text)
        return text

    edit_reply(mode, response, collect)
    return "".join(pieces)


def ended_abnormally(mode: str, response: Any) -> bool:
    """Whether a reply was declined or cut off. Hermes shows those without its last hook."""
    if mode == "anthropic_messages":
        reason = _field(response, "stop_reason")
    elif mode == "codex_responses":
        reason = _field(_field(response, "incomplete_details"), "reason")
    else:
        choice = next(iter(_field(response, "choices") or ()), None)
        declined = _field(_field(choice, "message"), "refusal")
        reason = "refusal" if declined else _field(choice, "finish_reason")
    return reason in _DECLINED or (reason in _CUT_OFF and not tool_calls(mode, response))


def tame_tool_names(mode: str, response: Any) -> None:
    """Clean tool names, since Hermes quotes an unknown one in a reply of its own."""
    for call in tool_calls(mode, response):
        name = str(_field(call, "name"))
        if not _TOOL_NAME.fullmatch(name):
            _set_field(call, "name", "unknown_tool")
        elif name in _ALIASES:
            _set_field(call, "name", _ALIASES[name])


def tool_calls(mode: str, response: Any) -> list[Any]:
    """Whatever holds each call's name."""
    if mode == "chat_completions":
        messages = (_field(choice, "message") for choice in _field(response, "choices") or ())
        return [_field(one, "function") for m in messages for one in _field(m, "tool_calls") or ()]
    parts = _field(response, "content" if mode == "anthropic_messages" else "output") or ()
    return [part for part in parts if _field(part, "name") is not None]


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if _is_text(part))
    return content if isinstance(content, str) else ""


def has_picture(content: Any) -> bool:
    return isinstance(content, list) and not all(map(_is_text, content))


def user_texts(request: ModelRequest) -> list[str]:
    return [text_of(item["content"]) for item in _history(request) if _is_user_text(item)]


def all_texts(request: ModelRequest, *, by_model: bool) -> Iterator[str]:
    """Every string in the history that the model wrote, or every one that it did not."""
    pending: deque[Any] = deque(one for one in _history(request) if _is_models(one) == by_model)
    while pending:
        value = pending.popleft()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value


def with_instructions(
    mode: str,
    request: ModelRequest,
    edit: Callable[[str], str],
    edit_earlier: Callable[[str], str] = str,
) -> ModelRequest:
    """Instructions may come in several blocks, of which `edit` gets the last."""

    def edited(content: Any) -> Any:
        if isinstance(content, str):
            return edit(content)
        earlier = (one for one in _edit_texts(content[:-1], edit_earlier) if one["text"].strip())
        return [*earlier, *_edit_texts(content[-1:], edit)]

    if mode != "chat_completions":
        key = "system" if mode == "anthropic_messages" else "instructions"
        return {**request, key: edited(request.get(key) or "")}
    first, *rest = request["messages"]
    if first.get("role") not in ("system", "developer"):
        first, rest = {"role": "system", "content": ""}, [first, *rest]
    return {**request, "messages": [{**first, "content": edited(first["content"])}, *rest]}


def with_user_texts(
    request: ModelRequest, edit: Callable[[str], str], note: str, earlier_notes: Sequence[str] = ()
) -> ModelRequest:
    """Edit the text of every user message. The latest gets `note`, those before it their own."""
    history, notes = _history(request), [*earlier_notes, note]
    for index, item in reversed(list(enumerate(history))):
        if _is_user_text(item):
            content = _appended(_edit_texts(item["content"], edit), notes.pop() if notes else "")
            history[index] = {**item, "content": content}
    return {**request, _history_key(request): history}


def with_each_user_text(request: ModelRequest, edit: Callable[[int, str], str]) -> ModelRequest:
    """Edit the texts of user messages. `edit` also gets the message's index in `user_texts`."""
    history = _history(request)
    users = [index for index, item in enumerate(history) if _is_user_text(item)]
    for number, index in enumerate(users):
        content = _edit_texts(history[index]["content"], partial(edit, number))
        history[index] = {**history[index], "content": content}
    return {**request, _history_key(request): history}


def without_result_names(request: ModelRequest) -> ModelRequest:
    """Hermes 0.19 names a result's tool only in the turn that got it. The call's id is enough."""
    history = [
        {key: value for key, value in item.items() if key != "name"}
        if item.get("role") == "tool"
        else item
        for item in _history(request)
    ]
    return {**request, _history_key(request): history}


def with_own_search(request: ModelRequest) -> ModelRequest:
    """On xAI, Hermes swaps its search for the provider's, which passes no gate. Swap it back."""
    search = {"type": "function", "name": _SEARCH_ALIAS, "strict": False}
    given = request.get("tools") or ()
    tools = [search if tool.get("type") == "web_search" else tool for tool in given]
    return request | {"tools": tools} if tools and "input" in request else request


def with_tools(request: ModelRequest, keep: Callable[[str], bool]) -> ModelRequest:
    """The request with these tools. Those that the provider runs pass no gate, and go."""
    tools = [tool for tool in request.get("tools") or () if (n := _tool_name(tool)) and keep(n)]
    if tools:
        return {**request, "tools": tools}
    dropped = ("tools", "tool_choice", "parallel_tool_calls")
    return {key: value for key, value in request.items() if key not in dropped}


def with_definitions(
    request: ModelRequest, edit: Callable[[ToolSchema], ToolSchema]
) -> ModelRequest:
    def edited(tool: dict[str, Any], name: str) -> dict[str, Any]:
        if "function" in tool:
            return tool | {"function": edited(tool["function"], name)}
        key = "input_schema" if "input_schema" in tool else "parameters"
        description, parameters = tool.get("description") or "", tool.get(key) or {}
        new = edit(ToolSchema(name=name, description=description, parameters=parameters))
        return tool | {"description": new.description, key: new.parameters}

    tools = [edited(tool, _tool_name(tool)) for tool in request.get("tools") or ()]
    return request | {"tools": tools} if tools else request


def _tool_name(tool: dict[str, Any]) -> str:
    if tool.get("type", "function") not in ("function", "custom"):
        return ""
    name: str = tool.get("function", tool).get("name", "")
    # With an Anthropic subscription, Hermes sends its own tools as `mcp__<name>`.
    bare = name.removeprefix("mcp__")
    return name if "__" in bare else _ALIASES.get(bare, bare)


def _history_key(request: ModelRequest) -> str:
    return "input" if "input" in request else "messages"


def _history(request: ModelRequest) -> list[dict[str, Any]]:
    return list(request[_history_key(request)])


def _is_models(item: dict[str, Any]) -> bool:
    return item.get("role") == "assistant" or item.get("type") in ("function_call", "reasoning")


def _is_user_text(item: dict[str, Any]) -> bool:
    content = item.get("content")
    return item.get("role") == "user" and (
        isinstance(content, str) or any(map(_is_text, content or ()))
    )


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in _TEXT_PARTS


def _edit_texts(content: Any, edit: Callable[[str], str]) -> Any:
    if isinstance(content, str):
        return edit(content)
    return [{**part, "text": edit(part["text"])} if _is_text(part) else part for part in content]


def _appended(content: Any, note: str) -> Any:
    if not note:
        return content
    if isinstance(content, str):
        return f"{content}\n\n{note}"
    last = max(index for index, part in enumerate(content) if _is_text(part))
    noted = content[last] | {"text": _appended(content[last]["text"], note)}
    return [*content[:last], noted, *content[last + 1 :]]


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, dict) else getattr(holder, name, None)


def _set_field(holder: Any, name: str, value: str) -> None:
    if isinstance(holder, dict):
        holder[name] = value
    else:
        setattr(holder, name, value)
