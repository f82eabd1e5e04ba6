"""A manifest's texts for people, in a reader's language.

A translation is found by the text that it translates, so a reworded text never shows an old one."""

from collections.abc import Iterable

from hearth.wire.languages import Translations, translation_for
from hearth.wire.orders import Order
from hearth.wire.people import Language

from .answers import Answer
from .manifest import Guide, Manifest


def words(manifest: Manifest, text: str, language: Language) -> str:
    return translation_for(language, manifest.translations).get(text) or text


def title(manifest: Manifest, language: Language) -> str:
    return words(manifest, manifest.title, language)


def for_form(manifest: Manifest, language: Language) -> Manifest:
    """The manifest with its title, description, fields and guides translated."""

    def translated(**texts: str) -> dict[str, str]:
        return {name: words(manifest, text, language) for name, text in texts.items()}

    fields = tuple(
        field.model_copy(update=translated(label=field.label, description=field.description))
        for field in manifest.fields
    )
    heading = translated(title=manifest.title, description=manifest.description)
    if setup := manifest.setup:
        guides = {
            name: Guide(link=one.link, steps=tuple(words(manifest, s, language) for s in one.steps))
            for name, one in setup.guides.items()
        }
        setup = setup.model_copy(update={"guides": guides})
    return manifest.model_copy(update={**heading, "fields": fields, "setup": setup})


def error_words(manifest: Manifest, answer: Answer, language: Language) -> str:
    """The translation of an error's own sentence, or failing that of its code."""
    known = translation_for(language, manifest.translations)
    return known.get(answer.text) or known.get(answer.code) or answer.text


def of_texts(manifest: Manifest, texts: Iterable[str]) -> Translations:
    """These texts in every language, each on one line, for a card whose reader is not known yet."""
    wanted = list(texts)
    found = {
        language: {text: " ".join(known[text].split()) for text in wanted if known.get(text)}
        for language, known in manifest.translations.items()
    }
    return {language: known for language, known in found.items() if known}


def of_order(manifest: Manifest, order: Order) -> Translations:
    """The same for an order, whose title joins the connector's and the tool's."""
    action = manifest.tools[order.terms.tool].title or order.terms.tool
    labels = [*order.labels.values(), *order.terms.show, *order.notes]
    return {
        language: known
        | {order.title: ": ".join(known.get(t, t) for t in (manifest.title, action))}
        for language, known in of_texts(manifest, [manifest.title, action, *labels]).items()
    }
