import io
import json
import os
import resource
import socket
import tarfile
import threading
from contextlib import chdir, closing
from pathlib import Path

import pyrage
import pytest

from hearth.wire import approvals, outbox, runs, schedule
from hearth.wire.base import Declined
from hearth_sidecar.app import firing
from hearth_sidecar.base.errors import OperatorError
from hearth_sidecar.base.home import Home
from hearth_sidecar.core.approvals import cards
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.audit import chain
from hearth_sidecar.core.backup_file import layout, packing, recovery_key, writing
from hearth_sidecar.core.household import open_store
from hearth_sidecar.core.people import membership
from hearth_sidecar.core.people.tables import Invite
from hearth_sidecar.core.policy import grants
from hearth_sidecar.core.runs.tables import Errand
from hearth_sidecar.features.connectors import connections, vault
from hearth_sidecar.features.connectors.tables import Connection
from hearth_sidecar.features.research import jobs, tokens
from hearth_sidecar.features.research.tables import ResearchJob
from hearth_sidecar.features.schedule.tables import Schedule
from hearth_sidecar.features.spaces import settings as spaces
from hearth_sidecar.ops.backup import restoring
from hearth_sidecar.ops.backup.unpacking import unpack
from support import lived_in
from support.wire_plugin import ACCOUNT, Plugin

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("stores/*/household.age"))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "household.age"


@pytest.fixture
def new_machine(tmp_path):
    return Home(tmp_path / "new machine")


def key_of(home):
    return recovery_key.from_file(home.recovery_key)


def test_on_a_new_machine_all_comes_back_paused_and_nothing_can_be_used_twice(
    store, home, file, new_machine, time
):
    still_open = lived_in.fill(store)
    writing.back_up(home, store.engine, file)
    time.now += 900  # past the first reminder and the schedules, and within every link's life

    def usable(store):
        with store.transaction() as tx:
            return [
                bool(cards.by_link(tx, still_open.card.card.link.rpartition("/")[2])),
                bool(connections.link_by_token(tx, still_open.form_link.rpartition("/")[2])),
                bool(tx.all(Invite)),
                bool(grants.live(tx)),
                bool(tokens.holder(tx, still_open.research_token)),
                jobs.holds(tx, tx.first(ResearchJob), still_open.lease.token),
            ]

    restored = restoring.restore(new_machine, file, key_of(home), replace=False, clock=time)

    assert [(one["name"], one["accounts"]) for one in restored.people] == [
        ("Alice", [ACCOUNT]),
        ("민지", []),
    ]
    assert restored.connectors_to_accept == ["mail"] and restored.set_aside is None
    with closing(open_store(new_machine, time)) as back:
        lived_in.assert_whole(back)
        assert all(usable(store)) and not any(usable(back))
        plugin = Plugin(back)
        assert plugin.open().snapshot.stopped == "paused"
        with back.transaction() as tx:
            membership.set_paused(tx, False)
            firing.fire_due(tx)
            assert {one.kind: one.state for one in tx.all(Schedule)} == {
                "task": "ACTIVE",
                "call": "PAUSED",
            }
            assert [one.state for one in tx.all(Errand)] == ["CANCELLED"]
            states = {one.state: one.id for one in tx.all(Approval)}
        assert set(states) == {"WITHDRAWN", "UNKNOWN"}
        assert plugin.call(runs.START_CALL, approval_id=states["UNKNOWN"]).call is None
        codes = [still_open.card.card.items[0].code]
        with pytest.raises(Declined):
            plugin.call(approvals.ANSWER, account=ACCOUNT, approve=True, channel="tap", codes=codes)
        assert {job.work.kind for job in plugin.call(outbox.LEASE).jobs} == {"roster"}
        (reminder,) = plugin.call(schedule.LIST_REMINDERS, account=ACCOUNT).reminders
        time.now = reminder.due_at
        assert "Passport" in plugin.notices()


def test_the_file_shows_nothing_and_making_it_needs_no_secret(store, home, file, hearth, tmp_path):
    lived_in.fill(store)
    assert "Move " in hearth("backup", str(file))
    on_paper = home.recovery_key.read_text().splitlines()[1]
    home.recovery_key.unlink()

    assert "Move " not in hearth("backup", str(tmp_path))

    (second,) = tmp_path.glob("hearth-*.age")
    assert second.stat().st_mode & 0o077 == 0 and b"Alice" not in second.read_bytes()
    retyped = recovery_key.parse(f" {on_paper[:30].lower()}\r\n{on_paper[30:]} ", "paper")
    with tarfile.open(fileobj=io.BytesIO(pyrage.decrypt(second.read_bytes(), [retyped]))) as tar:
        assert {"hearth.db", "master.key", "vault"} <= set(tar.getnames())
    with pytest.raises(OperatorError, match="typing mistake"):
        recovery_key.parse(on_paper[:-1], "paper")
    with pytest.raises(SystemExit, match="exists"):
        hearth("backup", str(file))
    with pytest.raises(SystemExit, match="outside"):
        hearth("backup", "--overwrite", str(home.key_file))


@pytest.mark.parametrize("name", ["other-disk", "other-disk/", "backups.d/", "disk/household.age"])
def test_a_folder_that_is_not_there_does_not_become_a_file(hearth, tmp_path, name):
    (mounts := tmp_path / "mnt").mkdir()

    with pytest.raises(SystemExit, match="There is no folder"):
        hearth("backup", f"{mounts}/{name}")

    assert list(mounts.iterdir()) == []


def test_a_wrong_hearth_home_is_not_backed_up_as_an_empty_household(hearth, file):
    with pytest.raises(SystemExit, match="no household"):
        hearth("backup", str(file))


def test_database_vault_and_audit_are_of_one_instant_while_writers_go_on(
    store, home, file, tmp_path, monkeypatch
):
    lived_in.fill(store)

    def new_credentials():
        with store.transaction() as tx:
            connection = tx.first(Connection)
            connection.revision += 1
            vault.store(tx, connection, {"revision": str(connection.revision)})
            chain.record(tx, "connection.made")

    def keep_writing():
        while not done.wait(0.002):
            new_credentials()

    def copy_after_a_write(*connections, copy=writing.copy_database):
        new_credentials()  # which would wait in vain if the copy held the lock
        copy(*connections)

    new_credentials()
    monkeypatch.setattr(writing, "copy_database", copy_after_a_write)
    done, writer = threading.Event(), threading.Thread(target=keep_writing)
    writer.start()
    try:
        writing.back_up(home, store.engine, file)
    finally:
        done.set()
        writer.join()

    (folder := tmp_path / "opened").mkdir()
    unpack(file, key_of(home), folder)
    with closing(open_store(Home(folder))) as back, back.transaction() as tx:
        connection = tx.first(Connection)
        assert vault.load(tx, connection) == {"revision": str(connection.revision)}
        assert chain.verify(tx).problems == []


def test_a_workspace_comes_back_with_its_links_unfollowed_and_its_oddities_counted(
    store, home, file, new_machine, tmp_path
):
    (outside := tmp_path / "outside").mkdir()
    (outside / "secret").write_text("not for the backup")
    (space := home.path / "spaces" / "alice").mkdir(parents=True)
    names = ["plain.txt", "line\nbreak", os.fsdecode(b"\xff\xfe"), "긴" * 80, "-rf", "back\\slash"]
    for name in names:
        (space / name).write_bytes(os.fsencode(name))
    (space / "run.sh").write_text("true")
    (space / "run.sh").chmod(0o4755)
    os.utime(space / "run.sh", (-5, -5))
    (space / "twin").hardlink_to(space / "plain.txt")
    links = {"file": outside / "secret", "folder": outside, "loop": Path("loop"), "up": Path("..")}
    for name, target in links.items():
        (space / name).symlink_to(target)
    os.mkfifo(space / "pipe")
    with (space / "hollow").open("wb") as hollow:
        hollow.truncate(2**40)
    space.joinpath(*"d" * 120).mkdir(parents=True)
    with chdir(space), socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")

    left_out = writing.back_up(home, store.engine, file)
    restoring.restore(new_machine, file, key_of(home), replace=False)

    assert left_out == {
        "pipes, sockets or devices": 2,
        "almost wholly holes": 1,
        "nested too deeply": 1,
    }
    back = new_machine.path / "spaces" / "alice"
    assert [os.fsdecode((back / name).read_bytes()) for name in names] == names
    assert {name: (back / name).readlink() for name in links} == links
    assert (back / "run.sh").stat().st_mode & 0o7777 == 0o755
    assert (back / "twin").samefile(back / "plain.txt")
    with tarfile.open(fileobj=io.BytesIO(pyrage.decrypt(file.read_bytes(), [key_of(home)]))) as tar:
        assert not any("secret" in name for name in tar.getnames())


def test_files_that_change_in_mid_backup_neither_break_it_nor_lead_out(tmp_path):
    (space := tmp_path / "spaces").mkdir()
    (tmp_path / "secret").write_text("not for the backup")
    for name in ("a", "b", "c", "d"):
        (space / name).write_text(name * 10)

    stream = packing.Packer().pack(space)
    begun = next(stream) + next(stream)  # the folder is listed, and `a` is open
    (space / "a").write_text("a")
    (space / "b").unlink()
    (space / "c").unlink()
    (space / "c").symlink_to(tmp_path / "secret")
    archive = begun + b"".join(stream) + packing.END

    assert b"not for the backup" not in archive
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        assert tar.getnames() == ["spaces", "spaces/a", "spaces/c", "spaces/d"]
        assert tar.extractfile("spaces/d").read() == b"d" * 10


def forged(home, *members, format=1):
    archive = io.BytesIO()
    manifest = {"format": format, "hearth_version": "9", "made_at": 0, "with_workspaces": True}
    entries = [
        ("backup.json", tarfile.REGTYPE, json.dumps(manifest)),
        ("hearth.db", tarfile.REGTYPE, ""),
        ("master.key", tarfile.REGTYPE, ""),
        ("spaces", tarfile.DIRTYPE, ""),
    ]
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name, kind, text in (*entries, *members):
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, text
            info.size = len(text) * (kind == tarfile.REGTYPE)
            tar.addfile(info, io.BytesIO(text.encode()))
    return pyrage.encrypt(archive.getvalue(), [recovery_key.recipient(home)])


def test_an_archive_cannot_write_outside_its_folder(home, file, tmp_path):
    link, plain = ("spaces/link", tarfile.SYMTYPE, str(tmp_path)), tarfile.REGTYPE

    def attempt(number, *members):
        (folder := tmp_path / f"try{number}").mkdir()
        file.write_bytes(forged(home, *members))
        unpack(file, key_of(home), folder)

    attempt("", link, ("spaces/fine", plain, "x"))
    for number, members in enumerate(
        (
            [("../escaped", plain, "x")],
            [(f"{tmp_path}/escaped", plain, "x")],
            [("spaces/../../escaped", plain, "x")],
            [link, ("spaces/link/escaped", plain, "x")],
            [("spaces/link", tarfile.SYMTYPE, f"{tmp_path}/escaped"), ("spaces/link", plain, "x")],
            [("spaces/key", tarfile.LNKTYPE, "master.key")],
            [("vault", tarfile.SYMTYPE, str(tmp_path))],
            [("settings.yaml", plain, "x")],
            [("spaces/device", tarfile.CHRTYPE, "")],
        )
    ):
        with pytest.raises(OperatorError, match="not a backup that Hearth made"):
            attempt(number, *members)
    assert not (tmp_path / "escaped").exists()


def test_a_restore_that_cannot_work_says_why_and_changes_nothing(store, home, file, hearth):
    lived_in.fill(store)
    hearth("backup", str(file))
    good, before = file.read_bytes(), lived_in.rows_of(store)
    stranger = pyrage.x25519.Identity.generate().to_public()

    with pytest.raises(SystemExit, match="holds a household"):
        hearth("restore", str(file))
    with home.to_ourselves("Serving"), pytest.raises(SystemExit, match="Stop `hearth serve`"):
        hearth("restore", "--replace", str(file))
    for cause, data in (
        ("another recovery key", pyrage.encrypt(b"x", [stranger])),
        ("damaged or incomplete", good[:-1]),
        ("damaged or incomplete", good[:60]),
        ("damaged or incomplete", good[:999] + bytes([good[999] ^ 1]) + good[1000:]),
        ("not a backup", b""),
        ("not a backup", pyrage.encrypt(b"a letter", [recovery_key.recipient(home)])),
        ("newer Hearth", forged(home, format=layout.FORMAT + 1)),
    ):
        file.write_bytes(data)
        with pytest.raises(SystemExit, match=cause):
            hearth("restore", "--replace", str(file))

    assert lived_in.rows_of(store) == before and not home.backups.exists()
    assert not list(home.path.glob(".*"))
    lived_in.assert_whole(store)


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_damaged_household_is_set_aside_and_its_backup_moves_in(store, home, file, hearth):
    lived_in.fill(store)
    hearth("backup", str(file))
    hearth("keys", "rotate")
    store.close()
    home.database.write_bytes(b"garbage" * 1000)
    with pytest.raises(SystemExit, match="is damaged"):
        hearth("person", "list")

    output = hearth("restore", "--replace", str(file))

    assert all(words in output for words in ("Alice", "민지", "paused", "connector add`: mail"))
    (aside,) = home.backups.glob("replaced-*/hearth.db")
    assert aside.read_bytes().startswith(b"garbage")
    with closing(open_store(home)) as back:
        lived_in.assert_whole(back)


def test_a_backup_that_runs_out_of_room_leaves_the_last_one(store, home, file):
    (home.path / "spaces").mkdir()
    (home.path / "spaces" / "photo").write_bytes(os.urandom(3_000_000))
    writing.back_up(home, store.engine, file)
    last, limits = file.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)

    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"too large.*household\.age"):
            writing.back_up(home, store.engine, file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert file.read_bytes() == last and not list(file.parent.glob(".household*"))


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_household_crosses_to_postgresql_and_back(store, home, file, hearth, server, time):
    def cross(url):
        hearth("backup", "--overwrite", str(file))
        home.save_settings(home.settings().model_copy(update={"database_url": url}))
        with pytest.raises(SystemExit, match="is empty, but"):
            hearth("person", "list")
        restoring.restore(home, file, key_of(home), replace=True, clock=time)
        with closing(open_store(home, time)) as there:
            lived_in.assert_whole(there)
            return there.engine.name, lived_in.rows_of(there)

    lived_in.fill(store)
    before = lived_in.rows_of(store)
    store.close()

    name, there = cross(server.empty_database())
    assert name == "postgresql" and not home.database.exists()
    with pytest.raises(SystemExit, match="is not empty"):
        hearth("restore", "--replace", str(file))
    name, back = cross(None)

    assert name == "sqlite"
    for table in ("person", "memory", "skill", "connection", "ledger", "run", "data_key"):
        assert set(before[table]) <= set(there[table]) <= set(back[table]) and before[table]


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_server_that_is_down_is_named_without_its_password_and_used_again(store, server, hearth):
    server.stop()
    try:
        with pytest.raises(SystemExit, match="Cannot use the PostgreSQL database") as stop:
            hearth("pause")
    finally:
        server.start()

    assert "db-password" not in str(stop.value) and "\n" not in str(stop.value)
    with store.transaction() as tx:
        assert not tx.house.paused


def test_the_database_setting_outlives_an_uninstall_and_must_name_postgresql(home, hearth):
    home.save_settings(home.settings().model_copy(update={"database_url": "mysql://u:pw@h/d"}))
    home.remove_settings()

    assert not home.installed and home.database_url() == "mysql://u:pw@h/d"
    with pytest.raises(SystemExit, match="must be like postgresql://"):
        hearth("pause")


@pytest.mark.parametrize("release", RELEASES or [None], ids=lambda path: path and path.name)
def test_the_store_and_the_backup_of_every_release_open(release, new_machine, tmp_path, time):
    """Before a release, `stores/make.py` follows each change of the tables."""
    file, key = release / "household.age", recovery_key.from_file(release / "recovery.key")
    (as_it_was := tmp_path / "as it was").mkdir()

    unpack(file, key, as_it_was)
    restoring.restore(new_machine, file, key, replace=False, clock=time)

    for home in (Home(as_it_was), new_machine):
        with closing(open_store(home, time)) as store:
            lived_in.assert_whole(store)
            assert lived_in.rows_of(store)["audit"]


def test_a_restore_waits_for_the_worker_and_says_how_spaces_come_back(plugin, home, file, hearth):
    with plugin.store.transaction() as tx:
        tx.house.has_spaces = True
    hearth("backup", str(file))
    new = Home(file.with_name("new"))
    new.create()

    with new.as_a_worker(), new.as_a_worker(), pytest.raises(OperatorError, match="hearth worker"):
        restoring.restore(new, file, key_of(home), replace=True)

    assert restoring.restore(new, file, key_of(home), replace=False).had_spaces


def test_the_spaces_settings_come_back_on_the_docker_of_the_new_machine(
    plugin, home, file, hearth, new_machine, tmp_path
):
    def docker(name, **more):
        return spaces.SpaceSettings(engine=f"unix://{tmp_path}/{name}.sock", image=name, **more)

    chosen = {"memory_mb": 64, "mounts": {"photos": spaces.Mount(path="/srv/photos")}}
    hearth("backup", str(without := tmp_path / "without.age"))
    spaces.save(home, docker("old", **chosen))
    hearth("backup", str(file))

    restoring.restore(new_machine, file, key_of(home), replace=False)
    assert spaces.load(new_machine) == docker("old", **chosen)
    for backup, expected in ((without, docker("new")), (file, docker("new", **chosen))):
        spaces.save(new_machine, docker("new"))
        restoring.restore(new_machine, backup, key_of(home), replace=True)
        assert spaces.load(new_machine) == expected
