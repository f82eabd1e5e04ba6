"""What Hermes does around the plugin: reloading it, giving up on it, and letting time pass."""

import pytest
from ruamel.yaml import YAML

from hearth_sidecar.ops.demo.loopback import wait_for
from hearth_sidecar.ops.demo.model import call
from hearth_sidecar.ops.demo.stage import READ_INBOX
from support import meddling_plugin as meddler
from support.house import House, mail, unique

pytestmark = pytest.mark.long

# The last step of `hermes plugins enable`. The command itself would download a package manager.
ASK_FOR_A_RELOAD = """
import pathlib, sys
from gateway.control_socket import reload_gateway_plugins
reload_gateway_plugins(pathlib.Path(sys.argv[1]))
"""
SKIP_ONCE = """
if os.path.exists({trap!r}):
    os.remove({trap!r})
    raise RuntimeError("dictionary changed size during iteration")
"""


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    with House(tmp_path_factory.mktemp("lifecycle")) as house:
        house.add_plugin(meddler.NAME, meddler)
        yield house.open()
        assert house.outside_hosts() == set()


def test_after_six_idle_hours_the_conversation_starts_afresh_and_clean(house):
    alice, earlier = house.person(), unique("earlier")
    fact = call("memory_remember", title="Music", content="Likes jazz")
    house.turn(alice, earlier, call(READ_INBOX))

    house.turn(house.admin, f"{meddler.AGE} {alice.user_id} 5")
    assert earlier in house.turn(alice, "Still there?").text
    house.turn(house.admin, f"{meddler.AGE} {alice.user_id} 7")
    heard = len(alice.messages)
    morning = house.turn(alice, "I like jazz", fact)

    assert earlier not in morning.text
    alice.expect("Remembered")  # with no card, as the mail that was read is gone
    assert len(alice.messages) == heard + 2
    assert "I like jazz" in house.turn(alice, "And?").text


def test_a_reload_timed_against_a_write_sends_nothing(house):
    alice, cue, subject = house.person(), unique(), unique()
    gateway, gap = house.processes["gateway"], house.root / meddler.GAP

    def stopped_or_unguarded():
        return gateway.poll() is not None or gap.exists()

    def write_in_the_gap(_):
        wait_for(stopped_or_unguarded, "the reload", 120)
        return mail(subject)

    house.model.when(cue, write_in_the_gap, "Mailed")
    alice.send(cue)
    wait_for(lambda: house.model.seen(cue), "the turn")

    if "reload-plugins" in house.hermes_source("gateway/control_socket.py"):
        python = house.hermes_command.with_name("python")
        house._run([str(python), "-c", ASK_FOR_A_RELOAD, str(house.hermes_home)], check=True)
    else:
        house.admin.send(meddler.RELOAD)

    wait_for(lambda: gateway.poll() is not None or house.sent(subject), "an end", 60)
    assert not house.sent(subject) and gateway.poll() == 75
    assert "reloading its plugins" in house.log("gateway")
    house.kill("gateway")
    house.start()
    bob, later = house.person(), unique()
    bob.tap(house.card(bob, mail(later)), "Approve")
    bob.expect("Done")
    assert len(house.sent(later)) == 1 and not house.sent(subject)


def test_a_plugin_that_hermes_skips_once_is_loaded_before_anyone_is_heard(house):
    house.kill("gateway")
    trap = house.root / "skip-once"
    trap.touch()
    with (house.hermes_home / "plugins/hearth/__init__.py").open("a") as entry:
        entry.write(SKIP_ONCE.format(trap=str(trap)))

    house.start()

    alice, subject = house.person(), unique()
    alice.tap(house.card(alice, mail(subject)), "Approve")
    alice.expect("Done")
    assert len(house.sent(subject)) == 1 and not trap.exists()


@pytest.mark.parametrize("broken", ["__init__.py", "plugin.yaml"])
def test_a_gateway_does_not_connect_without_the_plugin(house, broken):
    house.kill("gateway")
    file, polls = house.hermes_home / "plugins/hearth" / broken, house.telegram.polls
    whole = file.read_text()
    file.write_text("[(")

    with pytest.raises(RuntimeError, match="Hermes did not load Hearth"):
        house.start_gateway()

    file.write_text(whole)
    house.kill("gateway")
    assert house.telegram.polls == polls


def test_a_plugin_that_loads_too_slowly_answers_nobody(house):
    house.kill("gateway")
    config = house.hermes_home / "config.yaml"
    settings = YAML().load(config)
    settings["plugins"]["load_timeout_seconds"] = 2
    YAML().dump(settings, config)
    with (house.hermes_home / "plugins/hearth/hooks.py").open("a") as hooks:
        hooks.write("\n__import__('time').sleep(4)\n")

    if "load_timeout_seconds" in house.hermes_source("hermes_cli/plugins_loader.py"):
        polls = house.telegram.polls
        with pytest.raises(RuntimeError, match="gave up waiting for Hearth"):
            house.start_gateway()
        assert house.telegram.polls == polls
    else:  # this Hermes waits
        house.start()
        alice = house.person()
        assert "gran@" in house.card(alice, mail(unique())).text


def test_a_broken_plugin_leaves_harmless_commands_alone_and_ends_a_chat(house):
    house.kill("gateway")
    house.hearth("install", "--yes")  # whatever the tests before this one have broken
    (house.hermes_home / "plugins/hearth/gate/rules.py").write_text("(")
    cue = unique()

    listing = house.hermes("tools", "list")
    chat = house.hermes("chat", "-q", cue, check=False)

    assert "web" in listing.stdout
    assert chat.returncode == 1 and "Hearth cannot start" in chat.stderr
    assert not house.model.seen(cue)
