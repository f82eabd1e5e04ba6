"""Steps that Hermes's own code must do, with its locks and formats.

A script for Hermes's Python, so it imports nothing of Hearth: `inside_hermes.py NAME JSON`."""

import json
import math
import os
import sqlite3
import sys
from contextlib import closing, redirect_stdout
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_PAUSED_BECAUSE = "Paused by `hearth install`"
_OPERATORS_OWN_SOURCES = ("cli", "tui", "acp", "cron")
_WITH_LAST_WORD = """
    SELECT *, max(started_at, coalesce(
        (SELECT max(timestamp) FROM messages WHERE session_id = sessions.id), 0)) AS last_word_at
    FROM sessions"""


def version() -> str:
    """Hermes's own version. The distribution's name varies, and from git it is 0.0.0."""
    if find_spec("hermes_cli.version_info"):
        found = import_module("hermes_cli.version_info").get_version_info().display_version
        if found != "unknown":
            return str(found)
    return str(getattr(import_module("hermes_cli"), "__version__", "unknown"))


def profiles_have_gateways() -> bool:
    """Only where sharing a gateway is plainly off by default."""
    os.environ.pop("GATEWAY_MULTIPLEX_PROFILES", None)
    defaults = import_module("gateway.config").GatewayConfig.from_dict({})
    return getattr(defaults, "multiplex_profiles", None) is False


def service_name() -> str:
    return str(import_module("hermes_cli.gateway").get_service_name())


def api_mode_named(given: str) -> Any:
    return import_module("hermes_cli.runtime_provider")._parse_api_mode(given)


def pause_jobs(ids: list[str]) -> None:
    for job_id in ids:
        import_module("cron.jobs").pause_job(job_id, _PAUSED_BECAUSE)


def resume_jobs(ids: list[str]) -> dict[str, str]:
    """What became of each job that Hearth's pause still held, by name."""
    jobs, outcomes = import_module("cron.jobs"), {}
    for job in jobs.load_jobs():
        if job["id"] in ids and job.get("paused_reason") == _PAUSED_BECAUSE:
            name = job.get("name") or job["id"]
            try:
                jobs.resume_job(job["id"])
                outcomes[name] = "resumed"
            except ValueError:
                outcomes[name] = "stays paused, because its time has passed"
    return outcomes


def revoke_senders(accounts: list[str]) -> None:
    store = import_module("gateway.pairing").PairingStore()
    for account in accounts:
        store.revoke(*account.split(":", 1))


def load_the_guard() -> dict[str, Any]:
    """Load the plugins as the gateway would, and report what guards and what escapes."""
    plugins = import_module("hermes_cli.plugins")
    plugins.discover_plugins()
    ours = [one for one in plugins.get_plugin_manager().list_plugins() if one["name"] == "hearth"]
    hooked = all(map(plugins.has_middleware, ("llm_execution", "tool_execution")))
    try_call = import_module("model_tools").handle_function_call
    # With no guard the call would really run, and might start a remote terminal backend.
    answer = try_call("terminal", {"command": "true"}) if hooked else ""
    config = import_module("hermes_cli.config").load_config()
    lists = config.get("platform_toolsets") or {}
    without = {name: [one for one in lists[name] or () if one != "hearth"] for name in lists}
    config = config | {"platform_toolsets": without}
    connected = import_module("gateway.config").load_gateway_config().get_connected_platforms()
    offered = import_module("hermes_cli.tools_config")._get_platform_tools
    tools_of = import_module("toolsets").resolve_toolset
    return {
        "version": version(),
        "error": (ours[0]["error"] or "") if ours else "Hermes does not find it",
        "refused": '"hearth": "refused"' in str(answer),
        "toolsets_without_plugin": {
            platform: sorted(one for one in offered(config, platform) - {"hearth"} if tools_of(one))
            for platform in ("cli", *(one.value for one in connected))
        },
    }


def erase_transcripts(home: str, since: float, operator: list[str]) -> int:
    """Remove what was said from `since` on, except in the operator's own direct chats."""
    database, folder = Path(home, "state.db"), Path(home, "sessions")
    open_state = import_module("hermes_state").SessionDB
    open_state(database).close()  # creates the tables, which a file can be without
    with closing(sqlite3.connect(database)) as db, db:
        db.row_factory = sqlite3.Row
        sessions = {row["id"]: dict(row) for row in db.execute("SELECT * FROM sessions")}
        others = [one for one in sessions.values() if not _is_operators(one, sessions, operator)]
        doomed = [one["id"] for one in others if one["started_at"] >= since]
        for session in others:
            _cut(db, session["id"], since)
        _drop_copies(db, since, math.inf)
        _drop_routes(db, doomed)
    _drop_from_index(folder / "sessions.json", doomed)
    with closing(open_state(database)) as state:
        _delete(state, doomed, folder)
    return len(doomed)


def prune_transcripts(home: str, since: float, before: float, operator: list[str]) -> int:
    """Delete the others' conversations that began after `since` and fell silent by `before`."""
    database, open_state = Path(home, "state.db"), import_module("hermes_state").SessionDB
    with closing(open_state(database)) as state:
        with closing(sqlite3.connect(database, timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            sessions = {row["id"]: dict(row) for row in db.execute(_WITH_LAST_WORD)}
            _drop_copies(db, since, before)
        # A session stays or goes with those that were compressed, branched or delegated from it.
        families: dict[str, list[Any]] = {}
        for session in sessions.values():
            families.setdefault(_root(session, sessions), []).append(session)
        doomed = [
            session["id"]
            for family in families.values()
            if all(since <= one["started_at"] and one["last_word_at"] < before for one in family)
            and not any(_is_operators(one, sessions, operator) for one in family)
            for session in family
        ]
        if doomed:
            _delete(state, doomed, Path(home, "sessions"))
    return len(doomed)


def _delete(state: Any, session_ids: list[str], folder: Path) -> None:
    for session_id in session_ids:
        state.delete_session(session_id, folder)
    state.vacuum()  # deleted text stays in free pages and in the search index until then


def _root(session: Any, sessions: dict[str, Any]) -> str:
    while session["parent_session_id"] in sessions:
        session = sessions[session["parent_session_id"]]
    return str(session["id"])


def _is_operators(session: Any, sessions: dict[str, Any], operator: list[str]) -> bool:
    while not session["user_id"] and session["parent_session_id"] in sessions:
        session = sessions[session["parent_session_id"]]
    direct = session.get("chat_type") in (None, "dm")
    account = f"{session['source']}:{session['user_id']}"
    return session["source"] in _OPERATORS_OWN_SOURCES or (direct and account in operator)


def _cut(db: sqlite3.Connection, session_id: str, since: float) -> None:
    cut = db.execute(
        "DELETE FROM messages WHERE session_id = ? AND timestamp >= ?", (session_id, since)
    )
    db.execute(
        "UPDATE sessions SET message_count = max(message_count - ?, 0) WHERE id = ?",
        (cut.rowcount, session_id),
    )


def _has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


def _drop_copies(db: sqlite3.Connection, since: float, before: float) -> None:
    for table, made_at in (
        ("delivery_obligations", "created_at"),
        ("async_delegations", "dispatched_at"),
    ):
        if _has_table(db, table):
            db.execute(f"DELETE FROM {table} WHERE {made_at} BETWEEN ? AND ?", (since, before))


def _drop_routes(db: sqlite3.Connection, doomed: list[str]) -> None:
    if _has_table(db, "gateway_routing"):
        db.executemany(
            "DELETE FROM gateway_routing WHERE json_extract(entry_json, '$.session_id') = ?",
            [(session_id,) for session_id in doomed],
        )


def _drop_from_index(index: Path, doomed: list[str]) -> None:
    if index.exists():
        kept = {
            key: entry
            for key, entry in json.loads(index.read_text(encoding="utf-8")).items()
            if not (isinstance(entry, dict) and entry.get("session_id") in doomed)
        }
        import_module("utils").atomic_json_write(index, kept)


def main() -> None:
    questions = (version, profiles_have_gateways, service_name, api_mode_named)
    steps = (
        *questions,
        pause_jobs,
        resume_jobs,
        revoke_senders,
        load_the_guard,
        erase_transcripts,
        prune_transcripts,
    )
    step: Any = {one.__name__: one for one in steps}[sys.argv[1]]
    with redirect_stdout(sys.stderr):
        if step not in questions:  # loading may rewrite the file, or call a secret manager
            import_module("hermes_cli.env_loader").load_hermes_dotenv()
        answer = step(**json.loads(sys.argv[2]))
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
