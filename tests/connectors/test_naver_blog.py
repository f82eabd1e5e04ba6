"""The connector's server, with a real Chromium in front of the stand-in for Naver."""

import asyncio
import io
import json
import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from PIL import Image
from playwright.async_api import async_playwright

from hearth_sidecar.ops.demo.loopback import wait_for
from support.browser import find_chromium
from support.fake_naver import BLOG_ID, CATEGORIES, HOSTS, LOGIN_URL, PASSWORD, FakeNaver, paragraph

FOLDER = Path(__file__).parents[2] / "connectors" / "naver-blog"
sys.path.insert(0, str(FOLDER))

from naver_blog_connector.config import Config, Timeouts  # noqa: E402
from naver_blog_connector.drafts import Draft  # noqa: E402
from naver_blog_connector.editor.maps import is_same  # noqa: E402
from naver_blog_connector.editor.tab import opened  # noqa: E402
from naver_blog_connector.errors import person_needed  # noqa: E402
from naver_blog_connector.jobs import Jobs  # noqa: E402
from naver_blog_connector.lines import Place  # noqa: E402
from naver_blog_connector.serving import BlogServer  # noqa: E402

ERRORS = json.loads((FOLDER / "assistant.json").read_text())["errors"]
SHORT = {"title": "국수", "body": "맛있다"}
BASE = {"title": "국수", "category": "일상", "tags": ["점심"], "body": "하나\n[기존 사진 1]\n둘"}
AS_READ = {"draft_id": "1", "revision": Draft.of(**BASE).revision, "base": BASE}


class Loop:
    """Lasts from call to call, as the server's would. Its Playwright is started only once."""

    def __init__(self):
        self.runner, self.thread = asyncio.Runner(), ThreadPoolExecutor(1)
        self.playwright = self.run(async_playwright().start())

    def close(self):
        self.run(self.playwright.stop())
        self.thread.submit(self.runner.close).result()
        self.thread.shutdown()

    def run(self, coroutine):
        return self.thread.submit(self.runner.run, coroutine).result()


class Connector:
    def __init__(self, loop, config):
        self.loop, self.config = loop, config
        self.restart()

    def restart(self, timeouts=None, **changed):
        config = replace(self.config, timeouts=timeouts or Timeouts(), **changed)
        self.server = BlogServer(config, lambda: nullcontext(self.loop.playwright))

    def in_browser(self, act):
        async def connected():
            browser = await self.loop.playwright.chromium.connect_over_cdp(self.config.browser_url)
            await act(browser.contexts[0])
            await browser.close()

        self.loop.run(connected())

    def call(self, name, /, **arguments):
        async def call():
            async with Client(self.server, mode="legacy") as client:
                return await client.call_tool(name, arguments)

        result = self.loop.run(call())
        value = json.loads(result.content[0].text)
        assert result.is_error == ("error" in value)
        if error := value.get("error"):
            assert len(error["message"]) <= 300 and not re.search("http|/tmp", error["message"])
            short = error["code"].removeprefix("NAVER_BLOG_")
            return error | {"code": short, "category": ERRORS[error["code"]]}
        return value

    def overwrite(self, draft_id, draft, **changed):
        base = {"title": draft.title, "category": draft.category, "tags": draft.tags}
        base["body"] = "\n".join(draft.body)
        read = {"draft_id": draft_id, "revision": Draft.of(**base).revision, "base": base}
        return self.call("overwrite_draft", **read, **changed)


def picture(colour):
    Image.new("RGB", (8, 8), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


async def sign_in(context):
    page = await context.new_page()
    await page.goto(LOGIN_URL)
    await page.fill("#id", BLOG_ID)
    await page.fill("#pw", PASSWORD)
    await page.click("button")
    await page.wait_for_url(f"**/{BLOG_ID}")
    await page.close()


@pytest.fixture(scope="module")
def loop():
    with closing(Loop()) as loop:
        yield loop


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with closing(FakeNaver(tmp_path_factory.mktemp("naver"))) as site:
        yield site


@pytest.fixture(scope="module")
def browser_url(site, tmp_path_factory):
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    profile = tmp_path_factory.mktemp("profile")
    rules = [f"MAP {host} 127.0.0.1:{site.port}" for host in HOSTS]
    flags = [
        f"--host-resolver-rules={', '.join(rules)}, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={profile}",
        "--remote-debugging-port=0",
        "--headless",
        "--no-sandbox",
        "--no-first-run",
        "--no-proxy-server",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--disable-component-update",
        "--ignore-certificate-errors",
    ]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = [find_chromium(), *flags, "about:blank"]
    with subprocess.Popen(command, start_new_session=True, **quiet) as chromium:
        try:
            file = profile / "DevToolsActivePort"
            port = wait_for(lambda: file.exists() and file.read_text().split(), "Chromium")[0]
            yield f"http://127.0.0.1:{port}"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(chromium.pid, signal.SIGKILL)


@pytest.fixture
def offline(loop, tmp_path):
    return Connector(loop, Config(BLOG_ID, "", str(tmp_path)))


@pytest.fixture
def naver(site):
    site.reset()
    yield site
    assert not site.publish_presses


@pytest.fixture
def visitor(loop, naver, browser_url, tmp_path):
    yield Connector(loop, Config(BLOG_ID, browser_url, str(tmp_path)))

    def only_its_own_tab():
        tabs = httpx2.get(f"{browser_url}/json/list", trust_env=False).json()
        return [tab["url"] for tab in tabs if tab["type"] == "page"] == ["about:blank"]

    wait_for(only_its_own_tab, "the connector's tabs to close")


@pytest.fixture
def blog(visitor, naver):
    if not naver.sessions:
        visitor.in_browser(sign_in)
    return visitor


def test_a_person_is_asked_for_until_they_have_signed_in(visitor, naver):
    visitor.in_browser(lambda context: context.clear_cookies())
    naver.sessions.clear()

    assert visitor.call("session_status") == {"account": BLOG_ID, "signed_in": False}
    refused = visitor.call("save_draft", **SHORT)
    assert (refused["category"], refused["handoff"]) == ("forbidden", {"need": "login"})
    assert naver.requests == []

    visitor.in_browser(sign_in)
    assert visitor.call("session_status") == {"account": BLOG_ID, "signed_in": True}


@pytest.mark.parametrize(
    ("challenge", "need"),
    [("expired", "login"), ("captcha", "captcha"), ("device", "device_check")],
)
def test_a_screen_for_a_person_is_handed_over(blog, naver, challenge, need):
    naver.faults.challenge = challenge

    refused = blog.call("list_drafts")

    assert (refused["code"], refused["handoff"]) == ("LOGIN_REQUIRED", {"need": need})


def test_nothing_is_saved_to_another_blog_than_the_connected_one(blog, naver):
    blog.restart(blog_id="someone_else")

    assert blog.call("save_draft", **SHORT)["code"] == "WRONG_BLOG"
    assert naver.save_presses == 0


def test_a_draft_is_saved_with_photos_a_sticker_and_a_map(blog, naver, tmp_path):
    (tmp_path / "red.jpg").write_bytes(picture("red"))
    (tmp_path / "blue.png").write_bytes(picture("blue"))
    naver.autosave = True
    body = (
        "[스티커: ogq_cat-1]\n국수 🍜 한 그릇\n\n[photo 2]\n§\n\\[사진 1]\n"
        "[지도: 바다국수 | 부산 중구 해안로 1]"
    )

    saved = blog.call(
        "save_draft",
        title="부산 <여행>",
        body=body,
        category="맛집",
        tags=["#국수", "부산"],
        photos=["red.jpg", "blue.png"],
    )

    assert list(naver.drafts) == [saved["draft_id"]] and "discarded" in saved["note"]
    draft = naver.drafts[saved["draft_id"]]
    assert (draft.title, draft.category, draft.tags) == ("부산 <여행>", "맛집", ["국수", "부산"])
    sticker, first, blue, *texts, place, red = draft.body
    assert [first, *texts] == ["국수 🍜 한 그릇", "§", "[사진 1]"]
    assert (sticker["code"], place["address"]) == ("ogq_cat-1", "부산광역시 중구 해안로 1")
    for photo, colour in ((blue, "blue"), (red, "red")):
        assert naver.photos[httpx2.URL(photo["src"]).path] == picture(colour) and photo["fit"]


def test_reads_leave_unfinished_writing_alone(blog, naver):
    draft_id = naver.add_draft("국수", "하나")
    assert blog.call("list_categories") == {"categories": CATEGORIES}
    naver.autosave = True

    listed = {"draft_id": draft_id, "title": "국수", "saved_at": "2026-12-23T13:26+09:00"}
    assert blog.call("list_drafts") == {"drafts": [listed]}
    assert blog.call("read_draft", draft_id=draft_id, title="국수")["code"] == "EDITOR_IN_USE"
    assert naver.autosave and naver.save_presses == 0


def test_an_overwrite_keeps_a_copy_and_all_that_it_does_not_change(blog, naver):
    title, bold = "아주 길어서 목록에서 잘리는 제목", paragraph("굵은\u00a0줄", bold=True)
    photo, table = {"@ctype": "image", "src": "data:,a"}, {"@ctype": "table"}
    draft_id = naver.add_draft(title, bold, photo, "[기존 사진 1]", table, tags=["옛", "그대로"])
    naver.add_draft("다른 글", "그대로")
    old = naver.drafts[draft_id]

    read = blog.call("read_draft", draft_id=draft_id, title=title)
    assert read["base"]["body"] == "굵은 줄\n[기존 사진 1]\n\\[기존 사진 1]\n[기존 구성요소 1]"
    body = "[existing photo 1]\n새 줄\n굵은 줄\n\\[기존 사진 1]"
    changed = {"title": "새 제목", "body": body, "category": "여행", "tags": ["그대로", "새"]}
    saved = blog.call("overwrite_draft", **read, **changed)

    new, copy = naver.drafts[draft_id], naver.drafts[saved["copy_of_old_draft"]]
    assert (new.title, new.category, new.tags) == ("새 제목", "여행", ["그대로", "새"])
    assert new.body == [photo, "새 줄", "굵은\u00a0줄", "[기존 사진 1]"]
    assert bold in new.components[2]["value"]
    assert (copy.title, copy.category) == (f"[덮어쓰기 전 원본] {title}", old.category)
    assert (copy.components[1:], copy.tags) == (old.components[1:], old.tags)
    assert len(naver.drafts) == 3 and "note" not in saved


def test_a_dialog_about_publishing_or_deleting_is_declined(blog):
    questions = ["발행하시겠습니까?", "삭제하시겠습니까?", "불러오시겠습니까?"]
    answers = []

    async def ask(context):
        async with opened(context, blog.config) as tab:
            answers.extend(await tab.page.evaluate("all => all.map(q => confirm(q))", questions))

    blog.in_browser(ask)

    assert answers == [False, False, True]


def test_only_the_draft_on_the_card_is_loaded(blog, naver):
    draft_id = naver.add_draft("국수", "하나")
    naver.add_draft("일기", "둘")
    naver.faults.reversed_list = True

    assert blog.call("read_draft", draft_id="7", title="국수")["code"] == "DRAFT_NOT_FOUND"
    assert blog.call("read_draft", draft_id=draft_id, title="일기")["code"] == "INVALID_INPUT"
    assert blog.call("read_draft", draft_id=draft_id, title="국수")["code"] == "EDITOR_CHANGED"
    assert "blog.naver.com/draft" not in naver.requests


def test_a_draft_that_changed_since_it_was_read_is_left_alone(blog, naver):
    as_read = naver.drafts[naver.add_draft("국수", "하나")]
    draft_id = naver.add_draft("국수", "하나", "폰에서 쓴 줄")

    assert blog.overwrite(draft_id, as_read, body="둘")["code"] == "DRAFT_CHANGED"
    assert naver.save_presses == 0


def test_an_unknown_category_leaves_no_copy_behind(blog, naver):
    draft_id = naver.add_draft("국수", "하나")

    refused = blog.overwrite(draft_id, naver.drafts[draft_id], category="없음")

    assert "no category" in refused["message"] and naver.save_presses == 0


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("사라질 줄\n둘", "EDITOR_CHANGED"),
        ("[sticker: ogq_cat]", "INVALID_INPUT"),
        ("[map: 쌍둥이 | 서울 중구 거울로 2]", "INVALID_INPUT"),
    ],
    ids=["lost line", "unknown sticker", "two places"],
)
def test_a_failure_before_save_is_a_plain_one(blog, naver, body, code):
    naver.faults.dropped_line = "사라질 줄"

    refused = blog.call("save_draft", title="국수", body=body)

    assert refused["code"] == code and refused["message"].endswith("Nothing was saved.")
    assert naver.save_presses == 0


def test_a_photo_that_does_not_arrive_stops_the_save(blog, naver, tmp_path):
    (tmp_path / "red.png").write_bytes(picture("red"))
    naver.faults.refused_upload = True
    blog.restart(Timeouts(upload=0.5))

    refused = blog.call("save_draft", **SHORT, photos=["red.png"])

    assert refused["category"] == "unavailable" and "photo" in refused["message"]
    assert naver.save_presses == 0


def test_a_failure_after_save_is_unknown_and_not_repeated(blog, naver):
    naver.faults.list_fails_after_save = True
    blog.restart(Timeouts(confirm=0.6))

    assert blog.call("save_draft", **SHORT)["category"] == "outcome_unknown"
    wait_for(lambda: naver.drafts, "the save to arrive")
    assert naver.save_presses == 1


def test_no_draft_is_overwritten_without_its_copy(blog, naver):
    draft_id = naver.add_draft("국수", "하나")
    naver.faults.ignored_saves = {1}
    blog.restart(Timeouts(confirm=0.6))

    lost = blog.overwrite(draft_id, naver.drafts[draft_id], body="둘")

    assert lost["category"] == "outcome_unknown" and "copy" in lost["message"]
    assert wait_for(lambda: naver.save_presses, "the press") == 1
    assert naver.drafts[draft_id].body == ["하나"]


def test_a_slow_save_outlives_its_call_and_its_files(blog, naver, tmp_path):
    (photo := tmp_path / "red.png").write_bytes(picture("red"))
    blog.restart(Timeouts(save=0.01, queue=0.01))
    naver.may_upload.clear()

    late = blog.call("save_draft", **SHORT, photos=["red.png"])
    photo.unlink()
    assert (late["code"], late["category"]) == ("STILL_RUNNING", "outcome_unknown")
    job_id = re.search(r"job_id (\w+)", late["message"])[1]
    assert blog.call("draft_job", job_id=job_id, wait_seconds=0) == {"status": "running"}
    assert blog.call("list_drafts")["code"] == "BUSY"

    naver.may_upload.set()
    done = blog.call("draft_job", job_id=job_id)
    assert done["status"] == "succeeded" and list(naver.drafts) == [done["draft_id"]]
    assert list(naver.photos.values()) == [picture("red")]


@pytest.mark.parametrize(
    ("unconfirmed", "code"), [("", "LOGIN_REQUIRED"), ("the change", "SAVE_UNKNOWN")]
)
def test_a_failure_after_the_copy_names_the_copy(loop, unconfirmed, code):
    async def work(progress):
        progress.copy_id, progress.unconfirmed = "224", unconfirmed
        raise person_needed("login")

    async def outcome():
        jobs = Jobs(60)
        return await jobs.outcome(jobs.start(work), 60)

    problem = loop.run(outcome())

    assert problem.code == code and "saved as 224" in str(problem)
    assert bool(problem.need) == (not unconfirmed)  # a hand-off would invite a second save


def test_without_a_browser_it_says_so(offline):
    offline.server = BlogServer(Config())  # with its own Playwright, as `server.py` runs it

    assert offline.call("session_status")["code"] == "BROWSER_UNREACHABLE"
    assert offline.call("draft_job", job_id="0")["code"] == "JOB_NOT_FOUND"


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"title": " "}, "title"),
        ({"title": "가" * 101}, "title"),
        ({"title": None}, "title"),
        ({"body": "가" * 20_001}, "body"),
        ({"body": "a\x08"}, "control"),
        ({"tags": ["a,b"]}, "tags"),
        ({"tags": [str(number) for number in range(31)]}, "tags"),
        ({"body": "[photo 1]"}, "photo 1"),
        ({"body": "a\n[photo 1: our cat]"}, "Line 2"),
        ({"body": "[지도: 바다국수]"}, "Line 1"),
        ({"body": "[기존 사진 1]"}, "overwrite_draft"),
        ({"body": "[sticker: a]\n" * 31}, "30 stickers"),
        ({"publish": True}, "publish"),
    ],
)
def test_a_faulty_draft_gets_no_card_and_no_browser(offline, changed, words):
    for tool in ("preview_save", "save_draft", "render_draft"):
        refused = offline.call(tool, **SHORT | changed)
        assert refused["code"] == "INVALID_INPUT" and words in refused["message"]


def test_only_pictures_inside_the_lent_folder_are_read(offline, tmp_path):
    (lent := tmp_path / "lent").mkdir()
    (outside := tmp_path / "outside.png").write_bytes(picture("red"))
    (lent / "link.png").symlink_to(outside)
    (lent / "text.png").write_text("no picture")
    (lent / "huge.png").write_bytes(picture("red") + bytes(20 * 2**20))
    offline.restart(attachment_dir=str(lent))

    names = ("../outside.png", str(outside), "link.png", "text.png", "huge.png", "none.png", "")
    answers = [offline.call("save_draft", **SHORT, photos=[name]) for name in names]

    assert answers[0]["code"] == "PHOTO_INVALID" and answers == answers[:1] * len(names)


def test_the_card_for_a_save_checks_the_photos_labels(offline):
    def preview(body, label):
        return offline.call("preview_save", title="국수", body=body, photos=[label], tags=["#a"])

    cat = "inbox/cat (1).JPG (12.3 kB, #9f86d081)"
    card = preview("[사진 1: cat (1).JPG]", cat)

    assert card["show"] == {"Title": "국수", "Tags": "a", "Text": "[사진 1: cat (1).JPG]"}
    assert "photos" not in card["replaces"]
    assert preview("[사진 1: dog.jpg]", cat)["code"] == "INVALID_INPUT"
    assert preview("", "inbox/tax.pdf (1 kB, #9f86d081)")["code"] == "PHOTO_INVALID"


def test_the_card_for_an_overwrite_shows_what_changes(offline):
    changed = {"title": "냉면", "body": "하나\n둘\n− 셋", "tags": ["저녁"]}
    changes = {
        "New title": "냉면",
        "Tags to add": "저녁",
        "Tags to remove": "점심",
        "Text (− removed, + added)": "· 하나\n− [기존 사진 1]\n· 둘\n+ − 셋",
    }

    card = offline.call("preview_overwrite", **AS_READ, **changed)

    assert card["show"] == {"Draft": "국수", **changes}
    rendered = offline.call("render_draft", base=BASE, **changed)
    assert rendered == {"package": "냉면\n\n하나\n둘\n− 셋\n\n#저녁", "changes": changes}


@pytest.mark.parametrize(("tags", "removed"), [({}, None), ({"tags": []}, "점심")])
def test_a_rendered_change_drops_tags_only_where_the_overwrite_would(offline, tags, removed):
    changed = {"title": "냉면", "body": BASE["body"], **tags}

    rendered = offline.call("render_draft", base=BASE, **changed)

    card = offline.call("preview_overwrite", **AS_READ, **changed)
    assert card["show"] == {"Draft": "국수", **rendered["changes"]}
    assert rendered["changes"].get("Tags to remove") == removed
    assert rendered["package"].endswith("#점심") == (not removed)


@pytest.mark.parametrize(
    "changed",
    [
        {},
        {"body": "[기존 사진 2]"},
        {"body": "[기존 사진 1]\n[existing photo 1]"},
        {"body": "[sticker: ogq_cat-1]"},
        {"body": "", "base": BASE | {"body": "a harmless line"}},
    ],
    ids=["nothing", "unknown photo", "photo twice", "new sticker", "made-up base"],
)
def test_a_faulty_overwrite_gets_no_card_and_no_browser(offline, changed):
    for tool in ("preview_overwrite", "overwrite_draft"):
        assert offline.call(tool, **AS_READ | changed)["code"] == "INVALID_INPUT"


@pytest.mark.parametrize(
    ("given", "listed", "same"),
    [
        ("충북 청주시 호수로 5", "충청북도 청주시 호수로 5", True),
        ("전라북도 전주시 한길 1", "전북특별자치도 전주시 한길 1 집", True),
        ("대한민국 서울시 중구 한길 1", "서울특별시 중구 한길 1", True),
        ("충남 청주시 호수로 5", "충청북도 청주시 호수로 5", False),
        ("서울 중구 한길 1", "서울특별시 중구 한길 12", False),
    ],
)
def test_a_province_may_be_written_short(given, listed, same):
    assert is_same(Place("집", given), f"집\n{listed}\n추가") == same
