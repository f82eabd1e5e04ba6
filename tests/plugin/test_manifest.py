from importlib.resources import files

from ruamel.yaml import YAML

from hearth.gate.catalogue import TOOLS


def test_the_manifest_declares_every_tool_of_ours():
    manifest = YAML(typ="safe").load((files("hearth") / "plugin.yaml").read_text())
    ours = {tool for tool, traits in TOOLS.items() if traits.own or traits.needs_space}
    assert set(manifest["provides_tools"]) == ours
