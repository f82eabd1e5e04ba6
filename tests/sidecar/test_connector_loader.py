import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.features.connectors import accepted, accepting, consent, folder
from hearth_sidecar.features.connectors.host import Host, NoAnswer
from support.notes_connector import MANIFEST, write_folder

PARTS = {"tool": "read", "items": "notes", "value": "id", "label": "name", "env": "NOTES_SHARED"}
SETUP = {"tool": "read", "asks": ["user"], "finds": ["user"]}
ENDPOINTS = {"authorize_url": "https://127.0.0.1/auth", "token_url": "https://127.0.0.1/token"}
BORROWS = {
    "owner_browser_env": "X",
    "owner_browser_login_url": "https://id.a.example/login",
    "owner_browser_origins": ["https://*.a.example"],
}
REMOTE = {"server": {"type": "http", "url": "https://127.0.0.1/mcp"}, "operator_env": []}


def apart(work, *arguments):
    """On a thread of its own, since Playwright may own this one's loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


def tools(**changed):
    return {"tools": MANIFEST["tools"] | changed}


def guarded(shareable=False, **changed):
    guard = {
        "protocol": "approval-claim-v2",
        "prepare_tool": "read",
        "scope_fields": [{"arg": "text", "field": "user"}],
        "operations": {"wipe": "CREATE"},
    }
    money = tools(wipe={"risk": "FINANCIAL"})
    return money | {"execution_guard": guard | changed, "shareable": shareable}


def examined(tmp_path, **changes):
    path = write_folder(tmp_path / "notes", "my-notes", **changes)
    return accepted.of(apart(accepting.examine, path, None, {"NOTES_DATA": str(tmp_path)}, {}))


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"schema": "2"}, "assistant.json: schema: "),
        ({"event_watch": {"tool": "read"}}, "event_watch: Hearth does not have"),
        ({"owner_browser_env": "X"}, "owner_browser_origins: must list"),
        (BORROWS | {"owner_browser_origins": ["http://a.example"]}, "must be like https"),
        (BORROWS | {"owner_browser_origins": ["https://*.co.uk"]}, "anyone can have a site"),
        (BORROWS | {"owner_browser_origins": ["https://b.example"]}, "login_url: must be a page"),
        (BORROWS | {"owner_browser_env": None}, "the other keys of the browser need it"),
        (BORROWS | {"shareable": True}, "a browser is not shared"),
        (BORROWS | {"browser_driver": True}, "only the connector `browse`"),
        (BORROWS | {"shareable": False}, r"\.mcp\.json: env\.X"),
        ({"owner_attachments_env": "X"}, "owner_attachments_env: needs `attaches`"),
        ({"operator_secrets": ["X"]}, "operator_secrets"),
        (tools(add={"risk": "WRITE"}), "tools.add: outbound: must be stated"),
        (tools(add={"risk": "WRITE", "outbound": True}), "tools.add: outbound: needs"),
        (tools(add={"risk": "WRITE", "outbound": "no"}), "tools.add.outbound"),
        (tools(add={"risk": "WRITE", "outbound": False, "approval": "none"}), "needs at least"),
        (tools(read={"risk": "READ", "aproval": "required"}), "tools.read.aproval"),
        (tools(read={"risk": "READ", "grant": True}), "grant: goes only with"),
        (tools(whoami={"risk": "READ", "approval": "required"}), "tools.whoami: a verify"),
        (tools(absent={"risk": "READ"}), "tools.absent: the server has no such tool"),
        (guarded(), "tools.wipe: must take `approval_ticket`. Without it, .* over HTTP"),
        (guarded(protocol="hearth-ticket-v1"), "tools.wipe: must take `approval_ticket`$"),
        (guarded(protocol="approval-claim-v1"), "protocol: .* fos-assistant's exchange"),
        (guarded(shareable=True), "belongs to one person"),
        (guarded(protocol="v1"), "execution_guard.protocol"),
        (guarded(operations={"add": "CREATE"}), "must be a FINANCIAL tool"),
        (guarded(prepare_tool="add"), "tools.add: a verify"),
        (guarded(prepare_tool="whoami"), "no other role"),
        (guarded(scope_fields=[{"arg": "text", "field": "password"}]), "not secret"),
        (guarded(kinds={"wipe": "CONDITIONAL"}), "execution_guard.kinds.wipe"),
        ({"shared_parts": PARTS, "shareable": False}, "shared_parts: needs `shareable`"),
        ({"shared_parts": PARTS | {"tool": "add"}}, "tools.add: a verify"),
        ({"shared_parts": PARTS}, r"\.mcp\.json: env"),
        ({"errors": {"DENIED": "oops"}}, "errors.DENIED.category"),
        ({"fields": [MANIFEST["fields"][0]] * 2}, "must be unique"),
        ({"server": {"command": "python", "env": {"HOME": "${HOME}"}}}, r"\.mcp\.json: env\.HOME"),
        ({"server": {"type": "http", "url": "http://example.org"}}, "url: must be an https"),
        ({"setup": SETUP | {"asks": ["password"]}}, "setup.asks: each"),
        ({"setup": SETUP}, "setup.finds: each"),
        ({"oauth": {"client_id": "user"}}, "must name fields"),
        ({"oauth": {"login_hint": "password"}}, "login_hint: must name"),
        ({"oauth": {}}, "needs authorize_url"),
        ({"oauth": ENDPOINTS | {"provider": "x"}}, "needs provider and access_token_env"),
        (REMOTE | {"oauth": ENDPOINTS}, "takes no endpoints"),
        (REMOTE | {"oauth": {"provider": "x"}}, "needs the oauth.issuer"),
        (REMOTE | {"oauth": {}, "headers": {"authorization": "${NOTES_USER}"}}, "sign-in fills"),
        ({"server": {"type": "sse"}}, r"\.mcp\.json: type"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_field(tmp_path, changes, named):
    with pytest.raises(OperatorError, match=named):
        examined(tmp_path, **changes)


def test_cosmetic_mistakes_and_unknown_top_level_keys_are_dropped(tmp_path):
    odd = {"risk": "READ", "title": "x" * 81, "arg_labels": 7, "summary": "s", "description": "d"}
    loaded = examined(tmp_path, icon="gone.svg", future=1, sandbox_required=True, **tools(read=odd))
    read = loaded.tools["my_notes__read"]
    assert (read.policy.title, read.schema.description) == ("", "d")


def test_undeclared_tools_are_hidden_or_ask_and_schema_one_asks_for_all_but_verify(tmp_path):
    assert "my_notes__undeclared" not in examined(tmp_path).tools
    asking = examined(tmp_path, default_tool_policy="ask").tools
    assert asking["my_notes__undeclared"].policy.risk is None and "my_notes__wipe" not in asking
    old = examined(tmp_path, schema=1, tools={}, previews={}).tools
    assert [name for name, one in old.items() if one.policy.risk == "read"] == ["my_notes__whoami"]


def test_a_financial_tool_is_never_offered_without_a_guard(tmp_path):
    loaded = examined(tmp_path, default_tool_policy="ask", **tools(wipe={"risk": "FINANCIAL"}))
    assert "my_notes__wipe" not in loaded.tools and "my_notes__add" in loaded.tools


def test_long_names_are_shortened_and_stay_apart():
    first, second = (accepted.model_name("a" * 40, "b" * 40 + end) for end in "12")
    assert len(first) == len(second) == 64 and first != second and first[:56] == second[:56]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, encoding):
    file = write_folder(tmp_path, "notes") / "assistant.json"
    plain = folder.load(tmp_path)
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert folder.load(tmp_path) == plain
    (tmp_path / "connector.json").touch()
    with pytest.raises(OperatorError, match="both"):
        folder.load(tmp_path)


def test_the_skeleton_works_as_written(hearth, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hearth("connector", "new", "my-notes")

    assert "my_notes__add_note" in apart(hearth, "connector", "add", "./my-notes")

    (tmp_path / "my-notes" / "README.md").write_text("Edited")
    assert json.loads(hearth("connector", "list", "--json"))[0]["state"] == "changed"
    hearth("connector", "remove", "my-notes")
    assert json.loads(hearth("connector", "list", "--json")) == []


def test_a_new_sidecar_erases_the_folders_that_its_own_servers_left(tmp_path, monkeypatch):
    launch = examined(tmp_path).launch({"user": "u", "password": "right"})
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))

    async def play():
        killed = Host()
        killed.take_over(tmp_path / "ours")
        await killed.read("key", launch, "read", {})
        Host().take_over(tmp_path / "another household")
        assert list(temporary.iterdir())
        Host().take_over(tmp_path / "ours")
        assert not list(temporary.iterdir())
        await killed.close()

    asyncio.run(play())


def test_the_host_ends_a_server_that_is_idle_or_does_not_answer(tmp_path):
    launch = examined(tmp_path).launch({"user": "u", "password": "right"})

    async def pid(host):
        return json.loads((await host.read("key", launch, "read", {})).content[0].text)["pid"]

    async def play():
        host = Host(call_seconds=2, idle_seconds=2)
        first = await pid(host)
        await asyncio.sleep(2.2)
        second = await pid(host)
        with pytest.raises(NoAnswer):
            await host.write("key", launch, "add", {"text": "hang"})
        third = await pid(host)
        await host.close()
        return {first, second, third}

    assert len(apart(asyncio.run, play())) == 3
    assert (tmp_path / "u.txt").read_text() == "hang\n"


def test_consent_returns_to_the_page_only_where_a_provider_would_allow_it():
    assert consent.redirect_uri("https://home.example") == "https://home.example/c/return"
    assert consent.redirect_uri("http://192.168.1.20:8800") == "http://127.0.0.1:28417/c/return"
