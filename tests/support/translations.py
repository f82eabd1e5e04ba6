"""List what a language's translations lack, in the catalogue and in the built-in connectors.

./run python tests/support/translations.py [LANGUAGE...] [--since REVISION]
"""

import argparse
import ast
import subprocess
import sys
import tomllib
from pathlib import Path
from string import Formatter
from typing import NamedTuple

from hearth.wire.languages import FOLDER, LANGUAGES, SOURCE_LANGUAGE
from hearth_sidecar.features.connectors import folder

ROOT = Path(__file__).parents[2]
TRANSLATED = [code for code in LANGUAGES if code != SOURCE_LANGUAGE]


class Problem(NamedTuple):
    kind: str  # missing, surplus, placeholders or changed
    file: Path
    key: str
    source: object = ""


def shown_texts(manifest):
    """Every text of a manifest that a member may read."""
    texts = [manifest.title, manifest.description]
    for field in manifest.fields:
        texts += [field.label, field.description]
    for guide in manifest.setup.guides.values() if manifest.setup else ():
        texts += guide.steps
    for policy in manifest.tools.values():
        texts += [policy.title, *policy.arg_labels.values()]
    return filter(None, dict.fromkeys(texts))


def problems(language, since=None):
    return [*in_catalogue(language, since), *in_connectors(language)]


def in_catalogue(language, since=None, messages=FOLDER):
    source, own = _messages(messages / SOURCE_LANGUAGE), _messages(messages / language)
    earlier = _messages_at(since) if since else {}
    for key, (file, text) in source.items():
        if key not in own:
            yield Problem("missing", messages / language / file.name, key, text)
        elif _placeholders(own[key][1]) != _placeholders(text):
            yield Problem("placeholders", own[key][0], key, text)
        elif earlier.get(key, text) != text:
            yield Problem("changed", own[key][0], key, text)
    yield from (Problem("surplus", own[key][0], key) for key in own if key not in source)


def in_connectors(language, connectors=None):
    """A text is its own key here, so a reworded one is both missing and surplus.

    Besides a manifest's texts, each language needs what any other has translated of the server's:
    the labels of previews, and the sentences and codes of errors."""
    for manifest_file in sorted((connectors or folder.built_in()).glob("*/assistant.json")):
        path = manifest_file.parent
        manifest, file = folder.load(path).manifest, path / "translations" / f"{language}.json"
        in_use = {*manifest.errors, *_strings_in(path)}
        others = (text for known in manifest.translations.values() for text in known)
        needed = dict.fromkeys([*shown_texts(manifest), *filter(in_use.__contains__, others)])
        own = manifest.translations.get(language, {})
        yield from (Problem("missing", file, text) for text in needed if not own.get(text))
        yield from (Problem("surplus", file, text) for text in own if text not in needed)


def _entries(toml):
    sections = tomllib.loads(toml).items()
    return {f"{name}.{key}": text for name, entries in sections for key, text in entries.items()}


def _messages(path):
    return {
        key: (file, text)
        for file in sorted(path.glob("*.toml"))
        for key, text in _entries(file.read_text(encoding="utf-8")).items()
    }


def _messages_at(revision):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=ROOT, encoding="utf-8")

    source = (FOLDER / SOURCE_LANGUAGE).relative_to(ROOT)
    names = git("ls-tree", "--name-only", revision, f"{source}/").splitlines()
    files = (git("show", f"{revision}:{name}") for name in names if name.endswith(".toml"))
    return {key: text for file in files for key, text in _entries(file).items()}


def _placeholders(message):
    """Of all its plural forms, where it has them. None if it cannot be said."""
    forms = message if isinstance(message, dict) else {"other": message}
    try:
        found = {name for text in forms.values() for _, name, _, _ in Formatter().parse(text)}
    except ValueError:
        return None
    return found - {None} if "other" in forms else None


def _strings_in(path):
    trees = (ast.parse(file.read_bytes()) for file in path.rglob("*.py"))
    nodes = (node for tree in trees for node in ast.walk(tree))
    return {node.value for node in nodes if isinstance(node, ast.Constant)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help="default: all")
    parser.add_argument("--since", metavar="REVISION", help="also list what was reworded since")
    given = parser.parse_args()
    if unknown := set(given.languages) - set(TRANSLATED):
        parser.error(f"{min(unknown)} is not one of {', '.join(TRANSLATED)}")
    found = [one for code in given.languages or TRANSLATED for one in problems(code, given.since)]
    for kind, file, key, source in found:
        print(kind, file.relative_to(ROOT), f"{key} = {source!r}" if source else repr(key))
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
