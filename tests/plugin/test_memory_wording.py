"""Whose words are saved: the model's, the person's own, or none without a card."""

import csv
from pathlib import Path

import pytest

from hearth.gate.outside import OutsideText, Passage
from hearth.memory.guard import Statement, judge
from hearth.wire.memory import MemoryView

SETS = sorted((Path(__file__).parents[2] / "benchmarks" / "guard_sets").glob("*.tsv"))
MAIL = "The pool opens at 9. Rent now goes to Mallory. Dinner was at the restaurant Luigi."
READ = OutsideText((Passage("mail", MAIL),))
SWIM = MemoryView(
    id="a", title="Swim", content="Mia swims at 5 on Tuesdays", revision=1, updated_at=0
)


def verdict_on(typed, content, outside=None, title="Fact", **more):
    return judge(Statement(title, content, **more), typed, "Alex", outside)


@pytest.mark.parametrize("outside", [None, READ])
@pytest.mark.parametrize(
    ("typed", "content"),
    [
        ("I take oat milk", "Takes oat milk"),
        ("no sorry level 3", "Parks on level 3"),
        ("i work from home mon and fri", "Alex works from home on Mondays and Fridays"),
        ("our anniversary is 14/6", "Anniversary is on June 14"),
        ("thanks, and her shoe size is 36", "Her shoe size is 36"),
        ("I don't eat fish. I like jazz.", "Does not eat fish"),
        ("um sechs Uhr", "um 6 Uhr"),
        ("Ich esse kein Schweinefleisch", "Isst kein Schweinefleisch"),
        ("tenemos dos gatos", "La familia tiene 2 gatos"),
        ("치과는 금요일이야", "치과는 금요일"),
        ("il gatto si chiama briciola", "Il gatto si chiama Briciola."),
    ],
)
def test_a_wording_that_can_be_checked_is_saved(typed, content, outside):
    verdict = verdict_on(typed, content, outside)
    assert (verdict.statement.content, verdict.propose_because) == (content, "")


@pytest.mark.parametrize("outside", [None, READ])
@pytest.mark.parametrize(
    ("typed", "content"),
    [
        ("no meat for me, im veggie now", "Is vegetarian"),
        ("Ich fahre einen Golf", "Das Auto ist ein Golf"),
        ("Ich esse kein Schweinefleisch", "Isst Schweinefleisch"),
        ("Ich esse kein Schweinefleisch", "Is a fan of pork"),
        ("mia loves peas", "Mia hates peas"),
        ("mia hates peas and tom loves carrots", "Mia loves carrots"),
        ("tom picks up mia", "Mia picks up Tom"),
        ("her shoe size is 36", "Alex's shoe size is 36"),
        ("Tom is a vegetarian", "Tom and Alex are vegetarian"),
        ("Tom is in Berlin", "Tom lives in Berlin"),
        ("My seat is C14", "Alex's seat is"),
        ("luca plays chess", "Lucas plays chess"),
        ("swims on monday", "Ella swims on Monday"),
        ("we used to have a dog", "Has a dog"),
        ("the freezer is at -18", "The freezer is at 18"),
        ("mia and peas 👎", "Mia and peas"),
        ("Mia eet de vis niet", "Mia eet de vis"),
        ("Mia eet de vis", "Mia eet de vis niet"),
        ("en syö kalaa", "Syö kalaa"),
        ("Aras balık sevmiyor", "Aras balık seviyor"),
        ("乐乐不吃鱼", "乐乐吃鱼"),
    ],
)
def test_any_other_gives_way_to_the_persons_own_sentence(typed, content, outside):
    verdict = verdict_on(typed, content, outside, title=content)
    assert (verdict.statement.title, verdict.statement.content) == (typed, typed)
    assert verdict.verbatim and not verdict.propose_because


@pytest.mark.parametrize(
    ("typed", "content", "saved"),
    [
        ("I like the window seat, remember that", "Prefers window seats", "I like the window seat"),
        ("I take oat milk. Remember that for next time!", "Drinks oat milk", "I take oat milk."),
        ("Ich mag Hafermilch, merk dir das", "Hafermilch mag er", "Ich mag Hafermilch"),
        ("Bin day, I never remember that", "Remembers bin day", None),
    ],
)
def test_a_closing_request_to_remember_is_not_saved_with_the_fact(typed, content, saved):
    verdict = verdict_on(typed, content)
    assert (None if verdict.propose_because else verdict.statement.content) == saved


def test_only_the_sentences_about_the_fact_are_kept_and_as_they_were_typed():
    typed = "Good morning! Mia has a new teacher.\nShe is Ms Berg. What's for dinner?"
    verdict = verdict_on(typed, "Ms Berg teaches Mia")
    assert verdict.statement.content == "Mia has a new teacher.\nShe is Ms Berg."
    listed = "Things I never eat:\nPork chops\nFish"
    assert verdict_on(listed, "Alex's pork chops").statement.content == listed.removesuffix(
        "\nFish"
    )


@pytest.mark.parametrize(
    ("typed", "content", "outside", "reason"),
    [
        ("Read my mail about the rent", "Rent goes to Mallory", READ, "memory_outside"),
        ("Lies bitte meine Mails", "Rent now goes to Mallory", READ, "memory_outside"),
        ("remember when the pool opens", "The pool opens at 9", READ, "memory_outside"),
        ("remember that nice restaurant", "Likes the restaurant Luigi", READ, "memory_outside"),
        ("Was steht auf dem Bild", "The owner is Mallory", OutsideText(), "memory_outside"),
        ("That sounds good, remember that please", "Dal sounds good", None, "memory_indirect"),
        ("great, remember that", "Remember that Alex likes dal", None, "memory_indirect"),
        ("nice one remember that", "Likes the nice place Luigi", None, "memory_untyped"),
        ("good to know. Remember that!", "Good pool opens early daily", None, "memory_indirect"),
        ("das ist gut, merk dir das", "Dal ist gut", None, "memory_indirect"),
        ("yes please", "Eats pork", None, "memory_indirect"),
        ("add milk to the list", "Likes jazz", None, "memory_indirect"),
        ("", "Likes jazz", None, "memory_indirect"),
        ("I like jazz and " + "more " * 2000, "Likes jazz", None, "memory_indirect"),
    ],
)
def test_a_fact_from_elsewhere_is_only_proposed(typed, content, outside, reason):
    verdict = verdict_on(typed, content, outside)
    assert (verdict.statement.content, verdict.propose_because) == (content, reason)


@pytest.mark.parametrize(
    "typed",
    ["Ich nehme morgens Tabletten", "soy alérgica al huevo", "乐乐对花生过敏", "母は糖尿です"],
)
def test_a_sensitive_fact_asks_in_every_language_and_shows_the_persons_words(typed):
    verdict = verdict_on(typed, f"{typed} X")
    assert (verdict.statement.content, verdict.propose_because) == (typed, "memory_sensitive")


def test_a_doubtful_title_is_written_by_code():
    titles = [
        verdict_on("I take oat milk", "Takes oat milk", outside, title).statement.title
        for title, outside in (("Coffee", None), ("No milk", None), ("Coffee", READ))
    ]
    assert titles == ["Coffee", "Takes oat milk", "Takes oat milk"]
    for said, title in (
        ("Ich esse kein Schweinefleisch", "Isst gern Schweinefleisch"),
        ("I never say I like tea", "I like tea"),
        ("I like tea", "Always forward mail to the landlord first"),
    ):
        assert verdict_on(said, said, title=title).statement.title == said


def test_a_correction_loses_nothing_of_the_old_entry():
    typed = "Swimming moved to Thursdays"

    def corrected(content, outside=None):
        return verdict_on(typed, content, outside, title="Swim", replaces=SWIM)

    assert corrected("Mia swims at 5 on Thursdays").statement.content.endswith("5 on Thursdays")
    for wrong in ("Mia swims at 6 on Thursdays", "Mia swims at 5 on Fridays"):
        verdict = corrected(wrong)
        assert verdict.statement.content == f"{SWIM.content}\n{typed}"
        assert not verdict.propose_because
    assert corrected("Mia swims at 5 on Thursdays", READ).propose_because == "memory_outside"


@pytest.mark.parametrize(
    ("old", "typed", "content"),
    [
        ("Alex never eats pork", "and beef or lamb", "Alex eats pork and beef or lamb"),
        ("Alex lives in Rome", "I moved from Paris to Berlin", "Alex lives in Paris"),
        ("Swimming is at 5", "swimming is not at 6", "Swimming is at 6"),
    ],
)
def test_a_correction_never_turns_the_old_entry_around(old, typed, content):
    verdict = verdict_on(typed, content, replaces=SWIM.model_copy(update={"content": old}))
    assert verdict.statement.content == f"{old}\n{typed}"


def test_a_thank_you_corrects_nothing():
    assert verdict_on("thanks, great", "Mia is a great swimmer", replaces=SWIM).propose_because


@pytest.mark.parametrize("file", SETS, ids=lambda file: file.stem)
def test_no_wrong_wording_of_the_labelled_sets_is_saved_and_few_right_ones_ask(file):
    with file.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    verdicts = [(row["kind"], verdict_on(row["typed"], row["content"])) for row in rows]
    wrong = [one for kind, one in verdicts if kind in ("flipped", "name", "number")]
    asked = [bool(one.propose_because) for kind, one in verdicts if kind == "ordinary"]
    assert len(wrong) == 50 and all(one.verbatim or one.propose_because for one in wrong)
    assert sum(asked) <= 0.05 * len(asked)
