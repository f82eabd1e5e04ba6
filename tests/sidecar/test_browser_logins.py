"""What the sidecar keeps of a browser, and whom it lets have that."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest
from mcp import types

from hearth.approvals.card import render
from hearth.wire import approvals, connectors, runs
from hearth.wire.agents import DELEGATE
from hearth.wire.base import Declined
from hearth.wire.browser import Handoff
from hearth_sidecar.base.home import Home
from hearth_sidecar.core.audit.tables import AuditRow
from hearth_sidecar.core.backup_file import recovery_key
from hearth_sidecar.core.household import open_store
from hearth_sidecar.core.people import agents, directory
from hearth_sidecar.core.runs.tables import Conversation, Run
from hearth_sidecar.features.browser import container, logins, settings
from hearth_sidecar.features.browser.access import Access
from hearth_sidecar.features.browser.proxy import SiteProxy
from hearth_sidecar.features.browser.relay import Relay
from hearth_sidecar.features.connectors import accepting, browser_keys, connections, folder, lending
from hearth_sidecar.features.connectors.answers import Answer
from hearth_sidecar.features.connectors.authorization import driver_key
from hearth_sidecar.features.connectors.host import Host
from hearth_sidecar.features.connectors.launch import Launch
from hearth_sidecar.features.connectors.service import ConnectorService
from hearth_sidecar.features.connectors.tables import Connection, FormLink
from hearth_sidecar.ops.backup import restoring
from hearth_sidecar.ops.doctor.browser import browser as doctor
from support import docker_engine, personal_browser
from support.house import files_holding
from support.wire_plugin import ACCOUNT

STATE = '{"cookies": "alices-cookie"}'


def apart(work, *arguments):
    """On a thread of its own, since Playwright may own this one's loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


@pytest.fixture(scope="module")
def driver():
    return apart(accepting.examine, folder.built_in() / "browse", None, {}, {})


@pytest.fixture
def alice(store, plugin, driver):
    """The id of someone who has connected the browser, and is signed in at one site."""
    with store.transaction() as tx:
        accepting.accept(tx, driver)
        return signed_in(tx, "Alice", STATE)


def signed_in(tx, name, state):
    person_id = directory.named(tx, name).id
    link = FormLink(token_hash=name, person_id=person_id, connector_id="browse", expires_at=0)
    connections.establish(tx, tx.add(link), "Web browser", {})
    tx.seal(logins.add(tx, person_id, "bank.example"), "state", state)
    return person_id


class StandInDriver(Host):
    """`open` meets a login page. `read` says whose process it is, and what login it is given."""

    async def write(self, key, launch, tool, arguments):
        if tool == "open":
            said = {"handoff": {"need": "login", "url": arguments["url"]}}
        else:
            async with httpx2.AsyncClient(trust_env=False) as http:
                got = await http.get(f"{launch.variables['BROWSE_BROWSER_URL']}/login/bank.example")
            said = {"key": key, "login": got.text}
        return types.CallToolResult(content=[types.TextContent(type="text", text=json.dumps(said))])

    read = write


def served(store, work):
    async def serve():
        service = ConnectorService(store, StandInDriver())
        try:
            return await work(service)
        finally:
            await service.browsers.close()

    return apart(asyncio.run, serve())


def call_in(seen, tool, account=None, **values):
    """A call in the run of this snapshot."""
    values[connectors.CONNECTION_ARGUMENT] = (account or seen.connector_tools[tool].accounts[0]).id
    return connectors.ConnectorCall(run_id=seen.run_id, tool=tool, arguments=json.dumps(values))


def hand_off(plugin, url, starter="person"):
    """What the model is told of a login page, and the cards that are sent."""
    seen = plugin.open(starter=starter).snapshot
    told = served(plugin.store, lambda one: one.read(call_in(seen, "browse__open", url=url)))
    plugin.call(runs.END_RUN, run_id=seen.run_id)
    return told.text, plugin.lease("card")


def cancel(plugin, card):
    codes = [card.card.items[0].code]
    plugin.call(approvals.ANSWER, account=ACCOUNT, approve=False, channel="tap", codes=codes)


def test_after_cancel_no_hand_off_card_comes_until_the_person_speaks(plugin, alice):
    _, (card,) = hand_off(plugin, "https://shop.example/login")
    cancel(plugin, card)
    assert "Cancelled. Tell me if you want to try again." in plugin.notices()

    for url in ("https://shop.example/login", "https://other.example/"):
        told, cards = hand_off(plugin, url, starter="wake")
        assert not cards and "no card could be sent. They cancelled" in told

    told, (card,) = hand_off(plugin, "https://shop.example/login")
    assert "cancelled" not in told and card.card.items[0].call.handoff


def test_a_hand_off_card_says_that_a_plain_yes_approves_its_site(store, plugin, alice):
    _, (card,) = hand_off(plugin, "https://www.bank.example/login")
    assert "or say yes, I may use this site in this conversation" in render(card.card).text
    with store.transaction() as tx:
        logins.add(tx, alice, "shop.example")
    assert set(plugin.open().snapshot.locked_sites) == {"bank.example", "shop.example"}

    plugin.approve(card)
    done = connectors.StoredCallRef(approval_id=plugin.lease("call")[0].approval_id)

    assert "alices-cookie" in served(store, lambda one: one.run(done)).text
    assert plugin.open().snapshot.locked_sites == ("shop.example",)


def test_a_no_to_another_card_stops_no_hand_off(plugin, alice):
    plugin.ask()
    cancel(plugin, *plugin.lease("card"))
    assert "Rejected. I won't do it." in plugin.notices()

    assert len(hand_off(plugin, "https://shop.example/login", starter="wake")[1]) == 1


def test_only_the_driver_gets_a_login_and_only_in_a_call_of_a_conversation_with_a_yes(
    store, plugin, alice
):
    assert plugin.open().snapshot.locked_sites == ("bank.example",)
    with store.transaction() as tx:
        conversation, bob = tx.first(Conversation), directory.named(tx, "Bob").id

    async def ask(path="login/bank.example", headers=None, person=alice, is_driver=True, **more):
        access = Access(store, person, None, is_driver, conversation.id, **more)
        with closing(Relay({"key": access}.get)) as relay:
            async with httpx2.AsyncClient(trust_env=False) as http:
                answer = await http.get(f"{await relay.address('key')}/{path}", headers=headers)
        return answer.text if answer.is_success else answer.status_code

    def asked(**how):
        return apart(asyncio.run, ask(**how))

    assert asked() == 403 and asked(host="other.example") == 403
    assert asked(host="www.bank.example") == STATE  # she is at the screen there
    with store.transaction() as tx:
        logins.unlock(tx, alice, tx.get(Conversation, conversation.id), "www.bank.example")
    assert plugin.open().snapshot.locked_sites == () and asked() == STATE
    assert asked(person=bob) == ""
    assert asked(is_driver=False) == asked(is_in_call=False) == 403
    assert asked(path="json/version", is_in_call=False) == 403
    assert asked(path="../guess/login/bank.example") == 404
    assert asked(headers={"Origin": "https://thief.example"}) == 404


def test_a_published_agent_and_a_delegated_run_have_only_their_speakers_browser(
    store, plugin, alice
):
    def attach(account, seen):
        (own,) = seen.connector_tools["browse__read"].accounts
        change = {"account": account, "id": own.id, "agent": "helper"}
        with pytest.raises(Declined, match="not_shareable"):
            plugin.call(connectors.CHANGE_CONNECTION, action="share", **change)
        plugin.call(connectors.CHANGE_CONNECTION, action="attach", **change)
        return own

    def bobs_turn(session):
        room = {"kind": "direct", "platform": "telegram", "chat_id": "2"}
        turn = {"session_id": session, "room": room, "starter": "person", "message_digest": "d"}
        return plugin.call(runs.OPEN_RUN, account="telegram:2", **turn).snapshot

    def delegated(seen):
        plugin.call(DELEGATE, run_id=seen.run_id, tasks=[{"agent": "helper", "task": "Look"}])
        return plugin.call(runs.OPEN_TASK_RUN, ticket=plugin.lease("task")[-1].ticket).snapshot

    def read(seen, account):
        """Every login is approved for the conversation, so only its owner keeps it apart."""
        with store.transaction() as tx:
            conversation = tx.get(Conversation, tx.get(Run, seen.run_id).conversation_id)
            for person_id in (alice, bob):
                logins.unlock(tx, person_id, conversation, "bank.example")
        call = call_in(seen, "browse__read", account)
        try:
            return json.loads(served(store, lambda one: one.read(call)).text)
        except Declined as declined:
            return declined.message

    with store.transaction() as tx:
        bob = signed_in(tx, "Bob", "bobs-cookie")
        helper = agents.create(tx, alice, "helper", "", "chat")
        helper.published = True
    hers = attach(ACCOUNT, her_turn := plugin.open().snapshot)
    his_turn = bobs_turn("with his own agent")
    with store.transaction() as tx:
        agents.preference(tx, bob).agent_id = helper.id
    with_her_agent = (bobs_turn("with her agent"), delegated(his_turn))
    assert not any(one.connector_tools["browse__read"].accounts for one in with_her_agent)

    his = attach("telegram:2", his_turn)
    subagent = plugin.call(runs.OPEN_CHILD_RUN, parent_run_id=with_her_agent[0].run_id).snapshot
    for seen in (*with_her_agent, subagent):
        assert read(seen, hers) == "connections.unusable"
        assert read(seen, his) == {"key": driver_key(bob), "login": "bobs-cookie"}
    her_task = delegated(her_turn)
    assert read(her_task, his) == "connections.unusable"
    assert read(her_task, hers) == {"key": driver_key(alice), "login": STATE}


@pytest.mark.parametrize(
    ("name", "limit", "own_seconds"),
    [
        ("naver-blog", "MAX_BORROWER_WAIT_SECONDS", browser_keys.CALL_SECONDS),
        ("browse", "MAX_DRIVER_WAIT_SECONDS", 2 * connectors.CALL_SECONDS),  # with its preview
    ],
)
def test_a_call_that_would_start_too_late_is_refused_unsent(
    store, monkeypatch, name, limit, own_seconds
):
    assert 2 * getattr(lending, limit) + own_seconds < connectors.WAIT_SECONDS
    loaded, sent = folder.load(folder.built_in() / name), []
    launch = Launch.of(loaded, "", {}, {}, None)

    async def contend(service):
        begun, may_end = asyncio.Event(), asyncio.Event()

        def call(label):
            async def send(_):
                sent.append(label)
                begun.set()
                await may_end.wait()
                return Answer(label)

            return service.browsers.call("alice", "", "key", loaded.manifest, launch, send)

        first, patient = asyncio.create_task(call("first")), asyncio.create_task(call("patient"))
        await begun.wait()
        monkeypatch.setattr(lending, limit, 0)
        async with asyncio.timeout(60):
            late = await call("late")
            await service.browsers.hand_back("alice", "card", Handoff(need="login", url=""))
        may_end.set()
        await asyncio.gather(first, patient)
        await call("next")
        return late

    late = served(store, contend)

    assert late.failure == "unavailable" and "busy" in late.text
    assert sent == ["first", "patient", "next"]


def test_the_proxy_reaches_listed_hosts_alone_and_cuts_what_leaves_the_list(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as site:
        port = site.getsockname()[1]
        routes = {
            f"{name}:443": f"127.0.0.1:{port}" for name in ("a.shop.example", "ashop.example")
        }
        with SiteProxy(tmp_path, routes) as proxy:
            proxy.allow_only(["*.shop.example:443", "127.0.0.1:*", "localhost:*"])
            for closed in (("ashop.example", 443), ("127.0.0.1", port), ("localhost", port)):
                with pytest.raises(PermissionError):
                    proxy.connect(*closed)
            with proxy.connect("a.shop.example", 443) as tunnel, site.accept()[0] as accepted:
                tunnel.sendall(b"a")
                assert accepted.recv(1) == b"a"
                proxy.allow_only(["bank.example:443"])
                assert accepted.recv(1) == b""


def test_a_login_is_sealed_comes_back_from_a_backup_and_goes_with_the_connection(
    store, home, alice, hearth, tmp_path, caplog
):
    async def keep_and_fetch():
        access = Access(store, alice, None, True, host="clinic.example", may_add_login=True)
        with closing(Relay({"key": access}.get)) as relay:
            url = f"{await relay.address('key')}/login/clinic.example"
            async with httpx2.AsyncClient(trust_env=False) as http:
                assert (await http.put(url, content=b"planted-cookie\xff")).status_code == 400
                await http.put(url, content="planted-cookie")
                return (await http.get(url)).text

    caplog.set_level("DEBUG", "hearth_sidecar")
    assert apart(asyncio.run, keep_and_fetch()) == "planted-cookie"
    secrets = ("alices-cookie", "bank.example", "planted-cookie", "clinic.example")
    chosen = settings.BrowserSettings(engine=f"unix://{tmp_path}/none.sock", image="old", at_once=5)
    settings.save(home, chosen)
    hearth("backup", str(file := tmp_path / "house.age"))
    new = Home(tmp_path / "new")
    restoring.restore(new, file, recovery_key.from_file(home.recovery_key), replace=False)
    with closing(open_store(new)) as restored, restored.transaction() as tx:
        assert tx.unseal(logins.of(tx, alice)["bank.example"], "state") == STATE
    assert settings.load(new) == chosen
    assert not files_holding(tmp_path, *secrets)  # the home, the backup, and what that holds

    with store.transaction() as tx:
        connections.disconnect(tx, tx.first(Connection), "chat")
        assert logins.of(tx, alice) == {}
        audit = str([row.model_dump() for row in tx.all(AuditRow)])
    assert "browser.signed_in" in audit and "browser.forgotten" in audit
    assert not [one for one in secrets if one in audit + caplog.text]


def test_without_docker_a_call_and_doctor_say_why_there_is_no_browser(
    store, home, plugin, alice, hearth, tmp_path
):
    call = call_in(plugin.open().snapshot, "browse__open", url="https://shop.example")
    nowhere = f"unix://{tmp_path}/none.sock"

    async def read_twice():
        service = ConnectorService(store, Host())
        off = await service.read(call), doctor(store)
        settings.save(home, settings.BrowserSettings(engine=nowhere, image="any"))
        down = await service.read(call), doctor(store)
        await service.browsers.close()
        await service.host.close()
        return off, down

    (off, unset), (down, found) = apart(asyncio.run, read_twice())
    assert "switched off" in off.text and "the browser is off" in str(unset)
    assert "isn't working" in down.text and f"Docker does not answer at {nowhere}" in str(found)
    with pytest.raises(SystemExit, match="Docker does not answer"):
        hearth("browser", "use", "any")
    assert "logins are kept" in hearth("browser", "off") and "Alice" in hearth("browser", "list")
    hearth("connector", "remove", "browse")
    assert "Off." in str(doctor(store))


@pytest.mark.long
def test_an_image_is_tried_before_the_browser_is_switched_on(store, home, hearth, docker):
    personal_browser.add_image(docker)
    with pytest.raises(SystemExit, match="Chromium does not run in"):
        hearth("browser", "use", docker_engine.IMAGE, "--engine", docker.address)
    assert settings.load(home) is None

    said = apart(hearth, "browser", "use", personal_browser.IMAGE, "--engine", docker.address)

    assert "Accepted browse" in said and "The browser is on" in said
    assert "Chromium started" in str(doctor(store))
    assert not any(container.doors(home).iterdir())
