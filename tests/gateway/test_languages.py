"""Members who read no English, from their invite to their first approved mail."""

import html
import re
import shutil

import httpx2
import pytest

from hearth.wire.i18n import catalogue, say
from hearth.wire.languages import LANGUAGES, SOURCE_LANGUAGE
from hearth_sidecar.app.people import invites
from hearth_sidecar.core.people import membership
from hearth_sidecar.features.connectors.folder import built_in, load
from hearth_sidecar.ops.demo.model import call
from support import transcriber
from support.house import link_of, unique
from support.mail_servers import ANA, MailServers
from support.translations import shown_texts

MEMBERS = {
    "de-AT": ("Ich trinke gern Tee", "Blumen gießen", "Ja, bitte!"),
    "es-419": ("Me gusta el té verde", "Regar las plantas", "¡Sí!"),
    "ko": ("나는 녹차를 좋아해", "화분에 물 주기", "네"),
}
# Words of Hearth's English that are also these members', or are names.
SHARED_WORDS = re.compile(
    r"hearth|imap|smtp|mail|link|text|server|chats?|computer|name|person|app|will|was|has|still|son"
)


@pytest.fixture(scope="module")
def servers(house):
    with MailServers() as servers:
        house.add_connector(built_in() / "mail")
        yield servers


def opening(language, message, **params):
    """A message's first line, as far as these parameters fill it."""
    text = catalogue(language)[message]
    for name, value in params.items():
        text = text.replace(f"{{{name}}}", value)
    return re.split(r"[{\n]", text)[0]


def joined(house, tag):
    phone = house.stranger()
    phone.language = tag
    with house.store.transaction() as tx:
        link = invites.create(tx, membership.add_person(tx, phone.name, "member"))
    phone.send(f"/start {link.rpartition('=')[2]}")
    return phone, phone.expect(phone.name)


def english_in(text):
    """The words of a text that Hearth's English messages and mail's manifest use."""
    manifest = load(built_in() / "mail").manifest
    english = " ".join([*catalogue(SOURCE_LANGUAGE).values(), *shown_texts(manifest)])
    known = {*re.findall(r"[a-z]{3,}", english.lower()), "saturday", "january"}
    prose = re.sub(r"\S*[/@]\S+|\S+\.example\S*", " ", text).lower()
    return {
        word for word in known & {*re.findall(r"\w+", prose)} if not SHARED_WORDS.fullmatch(word)
    }


def read(response):
    body = response.text.partition("</style>")[2]
    return html.unescape(re.sub(r"<[^>]*>", " ", body))


@pytest.mark.parametrize("tag", MEMBERS)
def test_a_member_joins_connects_saves_is_reminded_and_approves_without_english(
    house, servers, tag
):
    (fact, chore, yes), language = MEMBERS[tag], tag[:2]
    phone, welcome = joined(house, tag)
    assert next(name for name in welcome.buttons if "🕒" not in name) == LANGUAGES[language]

    phone.send("/connect mail")
    link = re.search(r"https?://\S+", phone.expect("/c/").text)[0]
    pages = [httpx2.get(link)]
    for wrong in ({"password": "not-the-one"}, {}):
        pages.append(httpx2.post(link, data=servers.fields(ANA) | wrong, timeout=60))
    assert [page.status_code for page in pages] == [200, 400, 200]
    phone.expect("🔌")

    house.turn(phone, f"{fact}.", call("memory_remember", title=fact, content=fact))
    assert fact in phone.expect(opening(language, "memory.saved")).text
    house.turn(phone, chore, call("reminder_create", text=chore, when="tomorrow 09:00"))
    assert chore in phone.expect("⏰").text

    before = len(servers.received)
    letter = call("mail__send", to=["oma@example.org"], subject=chore, body=fact)
    card = house.card(phone, letter, text="oma@example.org")
    pages.append(httpx2.get(link_of(card)))
    phone.send(yes, reply_to=card)
    phone.expect(opening(language, "receipt.SUCCEEDED"))
    assert [sent.recipients for sent in servers.received[before:]] == [["oma@example.org"]]

    seen = [text for message in phone.messages for text in (message.text, *message.buttons)]
    seen = [text for text in (*seen, *map(read, pages)) if text not in LANGUAGES.values()]
    assert {text: found for text in seen if (found := english_in(text))} == {}
    assert english_in(say(SOURCE_LANGUAGE, "card.heading") + " Send a mail")


@pytest.mark.long
def test_a_member_saves_a_fact_and_sets_a_reminder_by_real_speech_without_english(
    unopened, tmp_path
):
    pytest.importorskip("faster_whisper", reason="needs `./run --group=speech`")
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    from support import whisper

    whisper.convert(tmp_path / "whisper")
    listening = transcriber.settings(whisper.__file__, tmp_path / "whisper")
    unopened.config["stt"] = listening | {"language": "de"}  # older Hermes takes no hint from us
    house = unopened.open()
    phone, _ = joined(house, "de-AT")

    def heard(request):
        return re.search("🎙️ (.*)", request.said)[1]

    def remember(request):
        return call("memory_remember", title="Kaffee", content=heard(request))

    def remind(request):
        return call("reminder_create", text=heard(request), when="tomorrow 09:00")

    house.model.when("Kaffee", remember, "Gemerkt.")
    house.model.when("morgen", remind, "Mach ich.")
    for sentence, receipt, key_words in (
        ("Ich trinke gerne Kaffee mit Milch.", opening("de", "memory.saved"), "Kaffee.*Milch"),
        ("Erinnere mich morgen an die Milch.", "⏰", "mich morgen.*Milch"),
    ):
        phone.send(None, voice=house.recording(whisper.speak(sentence, "de")))
        assert re.search(key_words, phone.expect(say("de", "chat.voice_heard"), 120).text)
        assert re.search(key_words, phone.expect(receipt).text)
    house.wait_until_idle()

    seen = [text for message in phone.messages for text in (message.text, *message.buttons)]
    assert not any("/a/" in text for text in seen)
    assert [text for text in seen if text not in LANGUAGES.values() and english_in(text)] == []


def test_a_language_with_no_catalogue_is_offered_first_and_the_model_is_told_to_write_it(house):
    phone, welcome = joined(house, "it-IT")
    assert "Welcome" in welcome.text
    assert next(name for name in welcome.buttons if "🕒" not in name) == "Italiano"
    cue = unique("task")
    house.model.when(cue, "Buongiorno")
    task = call("schedule_create", title="Notizie", when="30 7 * * *", instruction=cue)

    asked = house.turn(phone, "Ogni mattina", task)
    house.bring_forward(phone)
    phone.expect("Buongiorno")

    for request in (asked, house.model.seen(cue)[-1]):
        assert "language: Italian" in request.text and "Write in that language" in request.text
    phone.send("/me deutsch")
    phone.expect("wir sprechen Deutsch")
    phone.send("/me")
    menu = phone.expect("Zeitzone")
    assert [data for data in menu.buttons.values() if data.endswith(" it")]
