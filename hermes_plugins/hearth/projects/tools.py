"""The model's tools for projects."""

import json
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from ..agents.context import skill_text
from ..files.opening import attachment
from ..gate.outside import as_data
from ..hermes.files import DOCUMENT_PREFIX
from ..identity.own_tools import OwnTool, ToolArguments, with_receipt
from ..identity.run import Run
from ..people.own_words import as_typed
from ..spaces.asking import NotDone
from ..wire import projects as wire
from ..wire.agents import LOAD_SKILLS, LoadSkills
from ..wire.i18n import one_line
from ..wire.memory import HOUSEMATE
from ..wire.notes import NotePart
from ..wire.project_views import ProjectHead, ProjectView
from ..wire.spaces import SpaceFile
from . import context, rules

MAX_CHANGES_IN_A_TURN = 10

_FILE_SECONDS = 30
_WRITTEN = "project lines"  # in `run.shared`
_NEEDS_TEXT = ("add", "instruct", "replace", "share", "pin", "unpin")
_judging = threading.Lock()  # the calls of one batch may run at once


class _Open(ToolArguments):
    project: str = Field(default="", max_length=200, description="Name or id; none lists them")


class _Change(ToolArguments):
    action: Literal[
        "create", "add", "instruct", "replace", "remove", "attach", "share", "pin", "unpin", "close"
    ]
    project: str = Field(default="", max_length=200, description="Name or id, if not the open one")
    text: str = Field(
        default="",
        max_length=wire.MAX_EDIT_CHARACTERS,
        description="Notes, one a line. create, instruct: standing instructions. "
        "share: a housemate. pin: a skill",
    )
    number: int = Field(default=0, ge=0, le=10**9, description="The entry to replace or remove")
    file: str = Field(default="", max_length=1000, description="The attachment's path")


def _open(run: Run, given: _Open) -> str:
    head = _find(run, given.project)
    if isinstance(head, str):
        return head
    chosen = rules.is_chosen(head, _turn(run))
    run.sidecar.call(wire.ENTER_PROJECT, wire.EnterProject(**_ref(run, head.id), chosen=chosen))
    project = _now_open(run, head.id)
    if project.origin:
        run.record_read(wire.OPEN_TOOL, project.origin)
    parts = list(context.project_parts(project))
    # The result tells these, so the next turn's note need not.
    told = tuple(key for part in parts for key in part.keys)
    run.note_parts += (NotePart(text="", keys=told, revocable=True, place=run.noted_at),)
    return "\n".join((*(part.text for part in parts), *_skill_texts(run, project)))


def _change(run: Run, given: _Change) -> dict[str, Any] | str:
    if run.use(wire.CHANGE_TOOL) > MAX_CHANGES_IN_A_TURN:
        return {"error": f"At most {MAX_CHANGES_IN_A_TURN} changes in one turn."}
    if given.action == "close":
        run.sidecar.call(wire.ENTER_PROJECT, wire.EnterProject(**_ref(run, "")))
        run.projects = run.projects.model_copy(update={"current": None})
        return {"status": "closed"}
    if problem := _problem(given):
        return {"error": problem}
    project = None
    if given.action != "create":
        current = None if given.project else run.projects.current
        if isinstance(head := current or _find(run, given.project), str):
            return head
        project = run.sidecar.call(wire.SHOW_PROJECT, wire.ProjectRef(**_ref(run, head.id)))
    request = _judged(run, given, project, _file(run, given))
    edited = run.sidecar.call(wire.EDIT_PROJECT, request, _FILE_SECONDS if request.file else None)
    if edited.pending:
        return {"hearth": "pending"}
    if project is None:
        _now_open(run, edited.id)
    result: dict[str, Any] = {"status": "done", "project": edited.id, "new_entries": edited.added}
    if edited.kept_both:
        result["conflict"] = "Someone had just changed that entry. Both versions are kept."
    return with_receipt(run, result, edited.receipt)


def _problem(given: _Change) -> str:
    if given.action == "create" and not 0 < len(given.project) <= wire.MAX_NAME_CHARACTERS:
        return f"project: give a name of at most {wire.MAX_NAME_CHARACTERS} characters."
    if given.action in _NEEDS_TEXT and not given.text.split():
        return f"text: {given.action} needs it."
    if given.action in ("replace", "remove") and not given.number:
        return f"number: give the entry's number, which {wire.OPEN_TOOL} shows."
    return ""


def _file(run: Run, given: _Change) -> SpaceFile | None:
    """Only what the person sent: a card could not show what the model had put into a file."""
    if given.action != "attach":
        return None
    file = attachment(run, given.file)
    if file is None:
        raise NotDone("file: give the path of a file that they attached in this conversation.")
    if len(file.data) > wire.MAX_FILE_BYTES:
        raise NotDone(f"A project's file may have {wire.MAX_FILE_BYTES // 1_000_000} MB at most.")
    return file


def _judged(
    run: Run, given: _Change, project: ProjectView | None, file: SpaceFile | None
) -> wire.EditProject:
    others = project.others if project else ()
    edit = wire.Edit.model_validate(
        {"action": given.action, "audience": [one.id for one in others]} | _words(run, given, file)
    )
    with _judging:
        earlier = (line for what, one in run.shared if what == _WRITTEN for line in one["lines"])
        turn = replace(
            _turn(run),
            written=tuple(earlier) if others else (),
            has_this_file=given.file in run.reading.attachments,
        )
        reason = rules.reason_to_ask(edit, project, turn)
        if others and not (reason or file):
            run.shared.append((_WRITTEN, {"lines": edit.lines}))
    return wire.EditProject(
        **_ref(run, project.id if project else ""),
        edit=edit,
        file=file,
        housemate=given.text if given.action == "share" else "",
        ask_because=reason,
        origin=run.latest_origin,
    )


def _words(run: Run, given: _Change, file: SpaceFile | None) -> dict[str, Any]:
    """What the action takes from the arguments, in the person's own spelling where it is theirs."""

    def own(text: str) -> str:
        return " ".join((as_typed(text.strip(), run.reading.typed) or text).split())

    if file:
        return {"lines": [_file_name(file.name)]}
    if given.action in ("pin", "unpin"):
        return {"name": given.text}
    if given.action in ("share", "remove"):
        return {"number": given.number}
    lines = [own(line) for line in given.text.splitlines() if line.split()]
    if given.action == "create":
        return {"name": own(given.project), "lines": lines}
    return {"lines": lines, "number": given.number if given.action == "replace" else 0}


def _file_name(cached: str) -> str:
    """Without the prefix that Hermes's cache gives a document, and with its ending."""
    path = Path(DOCUMENT_PREFIX.sub("", cached))
    return one_line(path.stem) + one_line(path.suffix, 10)


def _find(run: Run, said: str) -> ProjectHead | str:
    """The one project that is meant, or else the list from which the model may choose."""
    heads = run.sidecar.call(wire.LIST_PROJECTS, wire.ProjectRef(**_ref(run, ""))).heads
    if len(found := rules.meant(said, heads)) == 1:
        return found[0]
    listed = found or heads
    shown = {
        "status": "Nothing was opened or changed. Name one of these, if any is meant.",
        "projects": [head.model_dump(exclude_defaults=True) for head in listed],
    }
    text = json.dumps(shown, ensure_ascii=False)
    if any(head.owner for head in listed):
        run.record_read(wire.OPEN_TOOL, HOUSEMATE)
        return as_data(HOUSEMATE, text)
    return text


def _now_open(run: Run, project_id: str) -> ProjectView:
    project = run.sidecar.call(wire.SHOW_PROJECT, wire.ProjectRef(**_ref(run, project_id)))
    run.projects = run.projects.model_copy(update={"current": project})
    return project


def _skill_texts(run: Run, project: ProjectView) -> list[str]:
    """The pinned skills that this turn lacks. Later turns get them in their notes."""
    has = {skill.name for skill in run.agent.skills} if run.agent else set()
    names = has.intersection(project.skills) - {skill.name for skill in run.skills or ()}
    if not names:
        return []
    request = LoadSkills(run_id=run.snapshot.run_id, names=tuple(sorted(names)))
    skills = run.sidecar.call(LOAD_SKILLS, request).skills
    run.skills = (*(run.skills or ()), *skills)
    return [skill_text(skill) for skill in skills]


def _turn(run: Run) -> rules.Turn:
    by_person = run.reading.starter == "person"
    return rules.Turn(run.reading.typed, bool(run.snapshot.mark), time.time(), by_person)


def _ref(run: Run, project_id: str) -> dict[str, Any]:
    return run.asker | {"id": project_id}


TOOLS: tuple[OwnTool[Any], ...] = (
    OwnTool(wire.OPEN_TOOL, "Pick up a project: a plan kept across conversations.", _Open, _open),
    OwnTool(
        wire.CHANGE_TOOL,
        "Start or edit a project, in their exact words. To undo, unshare or delete: hearth_menu.",
        _Change,
        _change,
    ),
)
