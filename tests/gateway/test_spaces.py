"""Spaces, from the chat through the real gateway to a real Docker engine."""

import base64
import io
import json
import re
import zipfile
from contextlib import closing
from email import message_from_bytes, policy

import pytest

from hearth_sidecar.core.people import directory
from hearth_sidecar.features.connectors.folder import built_in
from hearth_sidecar.features.spaces import settings
from hearth_sidecar.ops.demo.loopback import Answer, LoopbackServer, wait_for
from hearth_sidecar.ops.demo.model import call
from support.calendar_server import ALICE, CalendarServer, ics
from support.docker_engine import IMAGE, RUNAWAYS, TIGHT_LIMITS
from support.fake_toss import CLIENT, FakeToss
from support.house import House, files_holding, unique
from support.mail_servers import ANA, MailServers
from support.terminal import hearth

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
TOTAL_AND_CHART = """\
import re, struct, sys, zipfile, zlib
sheet = zipfile.ZipFile(sys.argv[1]).read("xl/worksheets/sheet1.xml").decode()
amounts = [int(amount) for amount in re.findall(r"<v>(\\d+)</v>", sheet)]
print("total", sum(amounts))
def chunk(body):
    return struct.pack(">L", len(body) - 4) + body + struct.pack(">L", zlib.crc32(body))
bars = b"".join(b"\\0" + bytes(amount).ljust(200, b"\\xff") for amount in amounts)
head = chunk(b"IHDR" + struct.pack(">LL5B", 200, len(amounts), 8, 0, 0, 0, 0))
picture = head + chunk(b"IDAT" + zlib.compress(bars)) + chunk(b"IEND")
open("chart.png", "wb").write(b"\\x89PNG\\r\\n\\x1a\\n" + picture)
"""
FETCH = """\
import http.client, os, socket, sys, urllib.request
site, closed = map(int, sys.argv[1:])
def attempt(name, action):
    try:
        print(name, action())
    except OSError as error:
        print(name, error)
def tunnel(port):
    connection = http.client.HTTPConnection(os.environ["https_proxy"].removeprefix("http://"))
    connection.set_tunnel("127.0.0.1", port)
    connection.request("GET", "/tunnelled")
    return connection.getresponse().read().decode()
print("has", sorted(os.listdir()), os.listdir("/artifacts"))
note = open("note.txt", "rb").read()
open("got.txt", "wb").write(urllib.request.urlopen(f"http://127.0.0.1:{site}/posted", note).read())
attempt("tunnel", lambda: tunnel(site))
attempt("closed tunnel", lambda: tunnel(closed))
attempt("by name", lambda: urllib.request.urlopen(f"http://localhost:{closed}/"))
attempt("direct", lambda: socket.create_connection(("127.0.0.1", site)))
"""


class Site:
    def __init__(self):
        self.seen = []
        self.server = LoopbackServer(self._respond)
        self.port = int(self.server.url.rpartition(":")[2])

    def _respond(self, path, _headers, body):
        self.seen.append((path, body))
        return Answer(b"from the web", kind="text/plain")


@pytest.fixture(scope="module")
def sites():
    """One stands for the internet, and the other for a service of the host's."""
    made = Site(), Site()
    yield made
    for site in made:
        site.server.close()


@pytest.fixture(scope="module")
def house(docker, sites, tmp_path_factory):
    with House(tmp_path_factory.mktemp("spaces")) as house:
        copying = {"type": "command", "command": "cp {input_path} {output_path}"}
        house.config["model"]["supports_vision"] = True
        house.config["stt"] = {"provider": "copy", "providers": {"copy": copying}}
        house.config["tts"] = {"provider": "copy", "providers": {"copy": copying}}
        house.prepare()
        docker.switch_on(house.home, also_reachable=[f"127.0.0.1:{sites[0].port}"])
        house.start()
        yield house
        assert house.outside_hosts() == set()


def run(command, **more):
    return call("space_run", command=command, **more)


def write(path, content):
    return call("space_write", path=path, content=content)


def space_of(house, phone):
    with house.store.transaction() as tx:
        return house.home.path / "spaces" / directory.named(tx, phone.name).id


def sending(phone, **attachment):
    return lambda text: phone.send(None, caption=text, **attachment)


def inbox_path(seen):
    return re.search(r"/workspace/inbox/.+?\.(?:xlsx|pdf|jpg|md)", seen.said)[0]


def delivered(house, phone):
    """Method, name and bytes of each file that this chat has received."""
    files = []
    for method, fields in house.telegram.calls:
        if body := fields.get("upload"):
            boundary = body.partition(b"\r\n")[0][2:]
            head = b"Content-Type: multipart/form-data; boundary=%s\r\n\r\n" % boundary
            parts = list(message_from_bytes(head + body, policy=policy.HTTP).iter_parts())
            if parts[0].get_payload() == str(phone.group_id or phone.user_id):
                files.append((method, parts[-1].get_filename(), parts[-1].get_payload(decode=True)))
    return files


def test_a_spreadsheet_is_totalled_by_a_script_and_a_chart_comes_back(house):
    alice, book = house.person(), io.BytesIO()
    with zipfile.ZipFile(book, "w") as archive:
        rows = "".join(f"<row><c><v>{amount}</v></c></row>" for amount in (120, 45, 77))
        archive.writestr("xl/worksheets/sheet1.xml", f"<sheetData>{rows}</sheetData>")
    document = house.telegram.document("우리 bills 2026.xlsx", book.getvalue())

    seen = house.turn(
        alice,
        "Total these",
        write("total.py", TOTAL_AND_CHART),
        lambda seen: run(f"python3 total.py '{inbox_path(seen)}'"),
        call("space_publish", name="Bills", path="chart.png"),
        send=sending(alice, document=document),
    )

    assert '<outside_text source="tool:space_run">\ntotal 242\n' in seen.results[1]
    chart = (space_of(house, alice) / "workspace" / "chart.png").read_bytes()
    assert delivered(house, alice) == [("sendPhoto", "Bills.png", chart)]
    assert not list(house.hermes_home.rglob("*.xlsx"))
    schemas = [tool["function"] for tool in seen.body["tools"]]
    ours = [schema for schema in schemas if schema["name"].startswith("space_")]
    assert len(ours) == 7 and len(json.dumps(ours)) < 2200


def test_two_people_reach_nothing_of_each_others_nor_of_the_host(house, docker):
    alice, bob, secret = house.person(), house.person("admin"), unique("secret")
    document = house.telegram.document("diary.pdf", f"{secret}-file".encode())
    hers = house.turn(
        alice,
        "Keep this",
        run(f"echo {secret}-job | cat >note; cat note", background=True),
        lambda seen: call("space_job", job=re.search(r"job (\w+)", seen.results[0])[1], wait=30),
        call("space_publish", name="note.txt", path="note"),
        send=sending(alice, document=document),
    )
    job, space = re.search(r"job (\w+)", hers.results[0])[1], space_of(house, alice)
    assert f"{secret}-job" in hers.results[1]
    note, env, key = space / "workspace" / "note", house.hermes_home / ".env", house.home.key_file
    socket = docker.address.removeprefix("unix://")
    port = house.home.settings().mcp_port
    targets = [note, env, key, f"../../{space.name}/workspace/note", inbox_path(hers)]
    links = "; ".join(f"ln -s {path} link{n}.png" for n, path in enumerate(targets))
    attempts = [
        run(f"cat link*; ls {socket}; echo >/dev/tcp/127.0.0.1/{port}"),
        call("space_job", job=job),
        call("space_publish", name="note.txt"),
        call("space_publish", name=f"../../../{space.name}/artifacts/note.txt"),
        call("space_read", path=inbox_path(hers)),
        call("space_read", path=str(note)),
        call("space_read", path="link2.png"),
        call("space_edit", path="link0.png", old=secret, new="changed"),
        call("space_publish", name="x.txt", path="link1.png"),
        call("space_online", command="true", files=["link2.png"]),
        call("vision_analyze", image_url="/workspace/link0.png", question="?"),
        call("memory_import", file=f"/workspace/../..{note}"),
        write("link0.png", "changed"),
    ]
    cue = unique()
    house.model.when(cue, run(links), *attempts, f"MEDIA:{note} {space}/artifacts/note.txt {cue}")
    bob.send(cue)
    bob.expect(cue)

    reached = house.model.seen(cue)[-1].results[1:]
    assert reached[0].count("No such file") == 6 and "Connection refused" in reached[0]
    assert all('{"error"' in result for result in reached[1:-1]), reached
    assert "Wrote" in reached[-1] and note.read_text() == f"{secret}-job\n"
    assert delivered(house, bob) == [] and not any(secret + "-" in one for one in reached)
    assert files_holding(house.hermes_home / "cache", f"{secret}-file") == []


def test_a_group_has_a_space_of_its_own(house):
    alice, bob, group = house.person(), house.person(), house.new_group()
    house.turn(alice, "Mine", write("private.txt", "x"))
    house.turn(alice.in_group(group), "Ours", write("shared.txt", "x"))

    listing = house.turn(bob.in_group(group), "Look", call("space_read", path=".")).results[0]

    assert "shared.txt" in listing and "private.txt" not in listing


def test_photos_voice_and_notes_leave_the_cache_and_still_work(house):
    alice, cue = house.person(), unique()
    photo = [house.telegram.document("", PIXEL) | {"width": 1, "height": 1}]
    first = house.turn(alice, "What is it?", send=sending(alice, photo=photo))
    look = call("vision_analyze", image_url=inbox_path(first), question="Again?")
    again = house.turn(alice, "Look again", look)
    assert first.text.count("data:image/") == 1 and again.text.count("data:image/") >= 1
    assert "error" not in again.results[0] and "outside_text" in again.results[0]

    house.model.when(cue, call("text_to_speech", text="spoken words"), f"Heard {cue}")
    alice.send(None, voice=house.recording(f"hello {cue}"))
    alice.expect(f"Heard {cue}")
    wait_for(lambda: any(b"spoken words" in f[2] for f in delivered(house, alice)), "speech")

    notes = house.telegram.document("notes.md", b"- The boiler is in the loft\n")
    importing = lambda seen: call("memory_import", file=inbox_path(seen))  # noqa: E731
    house.turn(alice, "Import", importing, send=sending(alice, document=notes))
    alice.expect("boiler")

    inbox = space_of(house, alice) / "workspace" / "inbox"
    assert sorted(file.suffix for file in inbox.rglob("*.*")) == [".jpg", ".md", ".ogg"]
    cached = (house.hermes_home / "cache").rglob("*")
    assert [file for file in cached if re.match("(img|audio|doc)_", file.name)] == []


def test_a_page_is_published_edited_and_fetched_again_by_name(house):
    alice = house.person()
    page = '<h1>Friday</h1><img src="dot.png"><script>alert(1)</script>'
    dot = f"python3 -c \"open('dot.png', 'wb').write(bytes.fromhex('{PIXEL.hex()}'))\""
    publish = call("space_publish", name="Trip", path="page.html")
    house.turn(alice, "A page", write("page.html", page), run(dot), publish, run("rm *.*"))
    house.new_conversation(alice)

    house.turn(
        alice,
        "Make it Monday",
        call("space_edit", path="/artifacts/Trip.html", old="Friday", new="Monday"),
        call("space_publish", name="trip"),
        call("space_publish", name="trip", revision=1),
    )

    first, edited, latest, old = delivered(house, alice)
    assert first[:2] == ("sendDocument", "Trip.html") and (latest, old) == (edited, first)
    assert edited[2] == first[2].replace(b"Friday", b"Monday") != first[2]
    assert base64.b64encode(PIXEL) in first[2] and b"alert" not in first[2]


def test_an_online_command_is_a_card_and_gets_only_the_approved_files_and_the_web(house, sites):
    alice, (site, closed) = house.person(), sites
    command = f"python3 fetch.py {site.port} {closed.port}"
    files = [write("fetch.py", FETCH), write("note.txt", "approved"), write("private.txt", "x")]
    online = call("space_online", command=command, files=["fetch.py", "/workspace/note.txt"])
    card = house.card(alice, *files, online, write("note.txt", "swapped afterwards"))
    assert f"│ Command: {command}\n" in card.text and "│ File 2: note.txt (8 B, #" in card.text
    assert site.seen == []

    house.model.when("Its result", run("cat online-*/*"), "Fetched it.")
    alice.tap(card, "Approve")
    alice.expect("Fetched it.")

    seen = house.model.seen("Its result")[-1]
    assert site.seen == [("/posted", b"approved"), ("/tunnelled", b"")] and closed.seen == []
    assert "has ['fetch.py', 'note.txt'] []" in seen.said and "tunnel from the web" in seen.said
    assert seen.said.count("Not on the internet") == 2 and "Connection refused" in seen.said
    assert "\nfrom the web\n[exit code 0]" in seen.results[0]
    assert not list((house.home.path / "spaces").glob("online-*"))


@pytest.mark.long
def test_mail_attaches_the_approved_bytes_and_lists_go_to_files(house, tmp_path):
    with MailServers() as mail, CalendarServer(tmp_path) as calendar:
        ana = house.person()
        for name, fields in (("mail", mail.fields(ANA)), ("calendar", calendar.fields(ALICE))):
            house.add_connector(built_in() / name)
            house.connect(ana, name, **fields)
        for amount in range(1, 31):
            mail.deliver(ANA, b"From: a@shop.example\r\nSubject: Bill\r\n\r\n%d\r\n" % amount)
        lesson = "DTSTART:20270303T090000Z\nDTEND:20270303T094500Z\nRRULE:FREQ=DAILY;COUNT=120"
        calendar.put(ALICE, "piano.ics", ics(f"UID:piano\nSUMMARY:Piano\n{lesson}"))
        year = {"start": "2027-01-01", "end": "2027-12-31", "time_zone": "Europe/London"}

        def total(seen):
            mails, events = (re.search(r"/outputs/[^\"]+", one)[0] for one in seen.results)
            script = "import csv, sys; print(sum(int(r[sys.argv[1]]) for r in csv.DictReader(sys.stdin)))"  # noqa: E501
            adding = f"python3 -c '{script}'"
            return run(f"({adding} text <{mails}; {adding} minutes <{events}) >sums; rm {mails}")

        exports = [call("mail__export", with_text=True), call("calendar__export_events", **year)]
        publish = call("space_publish", name="합계.txt", path="sums")
        seen = house.turn(ana, "Totals", *exports, total, publish)
        assert '"count": 30' in seen.results[0] and "Bill" not in seen.results[0]
        assert '"count": 120' in seen.results[1] and "Read-only" in seen.results[2]

        letter = {"to": ["gran@example.org"], "subject": "Sums", "body": "Here."}
        send = call("mail__send", attachments=["/artifacts/합계.txt"], **letter)
        change = call("space_edit", path="/artifacts/합계.txt", old="465", new="0")
        card = house.card(ana, send, change)
        assert "│ Attachment: 합계.txt (9 B, #" in card.text
        ana.tap(card, "Approve")
        ana.expect("Done")

        (sent,) = mail.received
        (attached,) = message_from_bytes(sent.raw, policy=policy.default).iter_attachments()
        assert attached.get_filename() == "합계.txt"
        assert attached.get_payload(decode=True) == b"465\n5400\n"
        on_the_host = call("mail__send", attachments=[str(house.home.key_file)], **letter)
        assert "There is no file" in house.turn(ana, "Send", on_the_host).results[0]


def test_a_scheduled_task_works_in_its_owners_space(house):
    alice, cue = house.person(), unique("task")
    house.model.when(cue, run("cat plan.txt"), lambda seen: seen.results[0])
    task = call("schedule_create", title="Plan", when="30 7 * * *", instruction=cue)
    house.turn(alice, "Read my plan daily", write("plan.txt", "Water the ferns"), task)

    house.bring_forward(alice)

    alice.expect("Water the ferns")


@pytest.mark.long
def test_a_brokers_orders_reach_the_space_as_a_file(house):
    alice, period = house.person(), {"since": "2026-03-01", "until": "2026-03-31"}
    with closing(FakeToss()) as toss:
        order = toss.add_order({"symbol": "AAPL", "side": "BUY", "quantity": "3"}, "FILLED")
        house.add_connector(built_in() / "tossinvest", TOSSINVEST_API_URL=toss.server.url)
        house.connect(alice, "tossinvest", **CLIENT)
        export = call("tossinvest__export_orders", **period)
        made, read = house.turn(alice, "Total March", export, run("cat /outputs/*")).results

    assert "/outputs/tossinvest-" in made and order not in made and order in read


@pytest.mark.long
def test_each_runaway_ends_in_a_clear_error_while_the_other_person_goes_on(house, docker):
    alice, bob, usual = house.person(), house.person(), settings.load(house.home)
    docker.switch_on(house.home, **TIGHT_LIMITS)
    house.settle(bob)
    try:
        house.turn(bob, "Wait", run("sleep 600", background=True))
        for command, words in RUNAWAYS.items():
            assert words in house.turn(alice, "Go", run(command)).results[0]
            assert "fine" in house.turn(bob, "Still there?", run("echo fine")).results[0]
        assert "sleep 600" in docker.commands(space_of(house, bob).name)
    finally:
        settings.save(house.home, usual)


def test_the_tools_go_and_come_with_the_operators_switch(house, docker):
    bob = house.person()

    hearth(house, "space", "off")
    wait_for(lambda: "space_run" not in house.turn(bob, "Now?").tools, "the tools to go")
    assert "2.no_space" in house.turn(bob, "Anyway", run("true")).results[0]

    hearth(house, "space", "use", IMAGE, "--engine", docker.address)
    wait_for(lambda: "space_run" in house.turn(bob, "Now?").tools, "the tools to come")


def test_halt_ends_processes_and_so_does_the_sidecars_death(house, docker):
    """Last, since it leaves the household without its sidecar."""
    alice, bob = house.person(), house.person()
    hers, his = (space_of(house, phone).name for phone in (alice, bob))
    house.turn(bob, "Work", run("sleep 240", background=True))
    house.model.when(cue := unique(), run("setsid sleep 241 & sleep 242", timeout=300))
    alice.send(cue)
    wait_for(lambda: "sleep 241" in docker.commands(hers), "her command")

    alice.send("/halt")
    wait_for(lambda: not docker.containers(hers), "her processes to end")
    assert "sleep 240" in docker.commands(his)

    house.kill("sidecar")
    wait_for(lambda: not docker.containers(his), "his container to follow the sidecar")
