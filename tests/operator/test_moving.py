"""Moving in and out of a Hermes that is in use, with its real gateway."""

import json
import re
from pathlib import Path

import httpx2
import pytest

from hearth_sidecar.ops.demo import offline
from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.model import call
from hearth_sidecar.ops.install import public_url
from hearth_sidecar.ops.install.ports import free_port
from support.house import files_holding, link_of, unique
from support.terminal import attempt, doctor, hearth

OWN_THINGS = {
    "SOUL.md": "You are my butler.\n",
    "memories/USER.md": "The operator likes quinces.\n",
    "memories/MEMORY.md": "The attic server is called Marvin.\n",
    "skills/mine/SKILL.md": "---\nname: mine\ndescription: Mine\n---\nDo it my way.\n",
}

pytestmark = pytest.mark.long


@pytest.fixture
def house(unopened):
    """Hermes after a year with one operator."""
    house = unopened
    house.config["onboarding"] = {"profile_build": "off"}  # or plain Hermes rewrites its config
    house.config["auxiliary"] = {"title_generation": {"enabled": False}}
    house.set_up_hermes()
    house.operator, house.partner = house.stranger(), house.stranger()
    config = house.hermes_home / "config.yaml"
    config.write_text(f"# My Hermes\n{config.read_text()}\n# That is all\n")
    with (house.hermes_home / ".env").open("a") as env:
        env.write(f"TELEGRAM_ALLOWED_USERS={house.operator.user_id},{house.partner.user_id}\n")
        env.write("EXAMPLE_API_KEY=model-key\nGITHUB_TOKEN=mine\n")
    for name, text in OWN_THINGS.items():
        (house.hermes_home / name).parent.mkdir(parents=True, exist_ok=True)
        (house.hermes_home / name).write_text(text)
    house.hermes("cron", "create", "every 9h", "Check the boiler", "--name", "Boiler")
    return house


def things(house):
    return {n: (house.hermes_home / n).read_bytes() for n in (*OWN_THINGS, "config.yaml", ".env")}


def jobs(house):
    stored = json.loads((house.hermes_home / "cron" / "jobs.json").read_text())["jobs"]
    return {job["name"]: job["enabled"] for job in stored}


def join(house, phone, output):
    code = re.search(r"https://t\.me/hearth_demo_bot\?start=(\w+)\n$", output).group(1)
    phone.send(f"/start {code}")
    phone.expect(phone.name)
    house.wait_until_idle()


def assert_refused(house, phone, *, may_offer_pairing=False):
    logged = len(house.log("gateway"))
    phone.unread()
    phone.send(knock := unique("knock"))
    refusal = re.compile(rf"(?i)unauthorized user:? {phone.user_id}")
    wait_for(lambda: refusal.search(house.log("gateway"), logged), "Hermes's refusal")
    assert house.model.seen(knock) == []
    assert all(may_offer_pairing and "pairing code" in message.text for message in phone.unread())


def stop(house):
    house.kill("gateway", "sidecar")


def test_in_place_and_out_again(house):
    operator, member = house.operator, house.stranger()
    old, new, secret = unique("before"), unique("during"), unique("telescope")
    house.start_gateway()
    house.turn(operator, old)
    house.turn(house.partner, partners_old := unique("before"))
    stop(house)
    before = things(house)

    url = f"http://127.0.0.1:{free_port()}"
    output = hearth(house, "install", "--public-url", url, answers=[2, "y", operator.name, "n"])

    assert output.index("paused until you uninstall: Boiler") < output.index("Install?")
    assert f"Hermes allows {operator.account}" in output
    assert "▄" in output  # the QR code
    assert jobs(house) == {"Boiler": False}

    house.start()
    join(house, operator, output)
    join(house, member, hearth(house, "person", "add", member.name))
    house.turn(operator, new)
    hearth(house, "person", "add", house.partner.name, "--account", house.partner.account)
    assert partners_old in house.turn(house.partner, f"Ben gets a {secret}").text
    fact = f"The present is a {secret}"
    request = house.turn(member, fact, call("memory_remember", title="Present", content=fact))
    assert "quinces" not in request.text
    assert "terminal" not in request.tools
    assert "Stop Hermes's gateway" in attempt(house, "uninstall", "--yes").error
    stop(house)
    assert files_holding(house.hermes_home, secret)

    output = hearth(house, "uninstall", answers=["y", "y"])

    assert f"Revoked {member.account}" in output
    assert f"still allows {house.partner.account}" in output
    assert fact in (house.root / "hearth-export" / f"{member.name}.md").read_text()
    assert files_holding(house.hermes_home, secret) == []
    assert house.hermes_home / "state.db" in files_holding(house.hermes_home, partners_old)
    assert things(house) == before
    assert jobs(house) == {"Boiler": True}
    assert not (house.hermes_home / "plugins" / "hearth").exists()

    house.start_gateway()
    assert_refused(house, member)
    request = house.turn(operator, "Still there?", call("session_search", query=secret))
    assert "terminal" in request.tools
    assert old in request.text
    assert new in request.text
    assert "The present is" not in request.text


def test_in_a_new_profile_to_the_first_approval_and_out_again(house, monkeypatch):
    """The steps of docs/self-hosting.md."""
    admin, member, own_home = house.operator, house.stranger(), house.hermes_home
    before = things(house)
    monkeypatch.setattr(public_url, "_listing", str)  # so that the menu is the same everywhere
    url = f"http://127.0.0.1:{free_port()}"
    answers = ["", "42:the-operators-bot", "43:household-bot", 1, url, "y", admin.name, "y"]

    output = hearth(house, "install", answers=answers)

    profile = Path(house.home.settings().hermes_home)  # which depends on the Hermes
    assert profile in (own_home / "profiles" / "hearth", house.root / "hermes-hearth")
    assert "(recommended)" in output
    assert "can read Hearth's key" in output
    assert "That is your own agent's bot" in output
    assert "A phone cannot open" in output
    variables = re.findall(r"(?m)^(?!HERMES_)\w+=.*", (profile / ".env").read_text())
    assert variables == ["EXAMPLE_API_KEY=model-key", "TELEGRAM_BOT_TOKEN=43:household-bot"]
    assert "household" in (profile / "SOUL.md").read_text()
    assert (things(house), jobs(house)) == (before, {"Boiler": True})

    offline.fill_caches(profile)
    house.environment["HERMES_HOME"] = str(profile)
    house.start()
    join(house, admin, output)
    assert "quinces" in admin.expect("/a/").text  # offered, and left unaccepted
    join(house, member, hearth(house, "person", "add", member.name))
    assert set(doctor(house)) - {"version"} == {"public url"}
    fact = "The plumber comes on Tuesday"
    proposal = call("memory_remember", title="Plumber", content=fact)
    assert "quinces" not in house.turn(admin, fact, proposal, send=admin.forward).text
    httpx2.post(link_of(admin.expect("/a/")), data={"decision": "approve"}, trust_env=False)
    admin.expect("Remembered")
    house.turn(member, secret := unique("secret"))
    stop(house)

    hearth(house, "uninstall", "--yes", "--export", house.root / "out")

    assert [file.name for file in (house.root / "out").iterdir()] == [f"{admin.name}.md"]
    assert files_holding(own_home, secret) + files_holding(profile, secret) == []
    assert (things(house), jobs(house)) == (before, {"Boiler": True})
    house.start_gateway()
    # With no allowlist, plain Hermes offers a stranger a code, a moment after it logs the refusal.
    assert_refused(house, member, may_offer_pairing=True)
