"""The shape of a model tool of Hearth's own. It runs inside the gate, where its run is known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from ..wire.base import ToolSchema
from ..wire.decoding import embedded_json
from .run import Run

RECEIPT_NOTE = (
    "They are shown this. Do not say it again: add only what else they need, "
    "or answer exactly NO_REPLY."
)


class ToolArguments(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, hide_input_in_errors=True)


Given = TypeVar("Given", bound=ToolArguments)


@dataclass(frozen=True)
class OwnTool(Generic[Given]):
    name: str
    description: str
    arguments: type[Given]
    handler: Callable[[Run, Given], dict[str, Any] | str]  # a text is passed on as it is
    tidy: Callable[[dict[str, Any]], dict[str, Any]] = dict  # the arguments, before the gate

    def schema(self) -> ToolSchema:
        """The tool's schema, without the titles, defaults and limits that cost tokens."""
        return ToolSchema(name=self.name, description=self.description, parameters=self._parameters)

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        full = self.arguments.model_json_schema()
        return _lean(full, full.get("$defs", {}))

    def normalized(self, values: dict[str, Any]) -> dict[str, Any]:
        """The arguments in the schema's shape, which is what the gate judges and the tool gets."""
        return self.tidy(_fitted(values, self._parameters))

    def run(self, run: Run, values: dict[str, Any]) -> dict[str, Any] | str:
        return self.handler(run, self.arguments.model_validate(self.normalized(values)))


def with_receipt(
    run: Run, result: dict[str, Any], *shown: str, in_room: bool = False
) -> dict[str, Any]:
    """The result of a call that the sidecar has sent a receipt for, which says `shown`.

    A reply that only repeats it is left out, unless the receipt went to another chat."""
    if in_room or run.snapshot.room.kind == "direct":
        run.shown += shown or ("",)
        return result | {"note": RECEIPT_NOTE}
    return result | {"note": "They have a receipt in their direct chat."}


def _fitted(value: Any, schema: dict[str, Any]) -> Any:
    """Models give one text for a list, a list for a text, and null for what they leave out."""
    match schema.get("type"), value:
        case "object", dict():
            known = schema.get("properties")
            if known is None:
                return value
            given = {name: one for name, one in value.items() if one is not None}
            return {name: _fitted(one, known.get(name, {})) for name, one in given.items()}
        case "array", list():
            return [_fitted(one, schema.get("items", {})) for one in value if one is not None]
        case "array", str() if isinstance(inner := embedded_json(value), list):
            return _fitted(inner, schema)
        case "array", _:
            return _fitted([value], schema)
        case "string", list() if all(type(one) in (str, int, float, type(None)) for one in value):
            return "\n".join(str(one) for one in value if one is not None)
        case "string", int() | float() if not isinstance(value, bool):
            return str(value)
    return value


def _lean(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "anyOf" in schema:  # an optional value: null means absent, so only its own type is told
        schema = next(one for one in schema["anyOf"] if one.get("type") != "null") | schema
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    lean = {
        key: schema[key] for key in ("type", "enum", "description", "required") if key in schema
    }
    if "items" in schema:
        lean["items"] = _lean(schema["items"], definitions)
    if "properties" in schema:
        lean["properties"] = {n: _lean(s, definitions) for n, s in schema["properties"].items()}
    return lean
