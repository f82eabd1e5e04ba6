"""The tools. Their docstrings are what the model reads."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict
from datetime import datetime, timedelta, timezone

from pydantic.json_schema import SkipJsonSchema

from . import changes, drafts, saving
from . import photos as photo_files
from .browser import Browser, is_signed_in
from .config import Config
from .drafts import Draft
from .editor import draft_list, settings
from .editor.tab import Tab, opened
from .errors import Problem, invalid
from .jobs import Jobs, Progress, Result, Work
from .lines import tidy
from .previews import Base, checked_edit

MAX_LISTED = 200
MAX_WAIT_SECONDS = 50

_KOREA = timezone(timedelta(hours=9))


class Tools:
    def __init__(self, config: Config, browser: Browser) -> None:
        self._config = config
        self._browser, self._jobs = browser, Jobs(config.timeouts.job)

    async def session_status(self) -> Result:
        """Whether the person's browser is signed in to Naver."""
        async with self._browser.borrowed() as context:
            return {"account": self._config.blog_id, "signed_in": await is_signed_in(context)}

    async def list_drafts(self) -> Result:
        """The unpublished drafts of the person's Naver Blog, up to 200."""
        async with self._editor() as tab:
            entries = await draft_list.entries(tab)
        listed = [
            {"draft_id": one.draft_id, "title": one.title, "saved_at": _time(one.saved_at_ms)}
            for one in entries[:MAX_LISTED]
        ]
        return {"drafts": listed, **({"more": True} if len(entries) > MAX_LISTED else {})}

    async def list_categories(self) -> Result:
        """The names of the blog's categories."""
        async with self._editor() as tab:
            await tab.watch_pop_ups(discard_autosave=False)
            names = await settings.categories(tab)
        more = {"more": True} if len(names) > MAX_LISTED else {}
        return {"categories": names[:MAX_LISTED], **more}

    async def render_draft(
        self,
        title: str,
        body: str,
        category: str = "",
        tags: Sequence[str] | SkipJsonSchema[None] = None,  # None keeps those of `base`
        photo_count: int = 0,
        base: Base | None = None,
    ) -> Result:
        """Check a draft without Naver, and lay it out to show or to paste by hand. With `base`
        from read_draft, also list the changes. Not needed before saving."""
        draft, compared = Draft.of(title, category, tags or (), body), {}
        if base:
            draft = drafts.edited(base.draft, title, category, tags, body)
            compared = {"changes": changes.between(base.draft, draft)}
        elif not 0 <= photo_count <= drafts.MAX_PHOTOS:
            raise invalid(f"One save takes at most {drafts.MAX_PHOTOS} photos.")
        else:
            drafts.new_lines(draft, photo_count)
        parts = (draft.title, draft.body.rstrip(), " ".join(f"#{tag}" for tag in draft.tags))
        return {"package": "\n\n".join(filter(None, parts)), **compared}

    async def read_draft(self, draft_id: str, title: str) -> Result:
        """Load a draft and read it. Give its `draft_id` and `title` from list_drafts. Its photos,
        stickers and maps appear as lines such as [existing photo 1]."""
        async with self._editor() as tab:
            await tab.watch_pop_ups(discard_autosave=False)
            position, entry = await draft_list.find(tab, draft_id)
            if entry.title != tidy(title):  # the card named the draft by its title
                raise invalid("That draft has another title. List the drafts again.")
            await draft_list.load(tab, position, entry)
            draft, _ = await saving.read_loaded(tab)
        return {"draft_id": draft_id, "revision": draft.revision, "base": asdict(draft)}

    async def save_draft(
        self,
        title: str,
        body: str,
        category: str = "",
        tags: Sequence[str] = (),
        photos: Sequence[str] = (),
    ) -> Result:
        """Save a new Naver Blog draft; only the person can publish it. `body` is plain text, a
        paragraph a line. A line of its own can be [photo N] for the Nth of `photos`,
        [map: name | road address] for a place in Korea, or [sticker: code] if the person gave a
        code; 사진, 지도 and 스티커 work too. `photos`: up to 10 paths (chat photos are in
        /workspace/inbox); unplaced ones go last. `category`: from list_categories, or leave it
        out. `tags`: no spaces. Text that Naver had only autosaved is discarded."""
        draft = Draft.of(title, category, tags, body)
        lines = drafts.new_lines(draft, len(photos))
        images = photo_files.read(self._config.attachment_dir, photos)  # gone after this call

        async def work(progress: Progress) -> Result:
            async with self._editor() as tab:
                return await saving.save_new(tab, progress, draft, lines, images)

        return await self._finished(work)

    async def overwrite_draft(
        self,
        draft_id: str,
        revision: str,
        base: Base,
        title: str | None = None,
        body: str | None = None,
        category: str | None = None,
        tags: Sequence[str] | None = None,
    ) -> Result:
        """Change a draft; a copy of the old one is saved first. Give `draft_id`, `revision` and
        `base` exactly as read_draft did, and each field that changes, whole. `body` may move or
        drop [existing …] lines, but cannot add a photo, sticker or map."""
        new = checked_edit(revision, base, title, category, tags, body)

        async def work(progress: Progress) -> Result:
            async with self._browser.borrowed() as context:
                return await saving.overwrite(
                    context, self._config, progress, draft_id, revision, new
                )

        return await self._finished(work)

    async def draft_job(self, job_id: str, wait_seconds: int = 45) -> Result:
        """Wait up to 50 seconds for a save that was reported as still running. `status` is
        running, succeeded, failed or unknown. Never repeat a save that is running or unknown."""
        outcome = await self._jobs.outcome(job_id, max(0, min(wait_seconds, MAX_WAIT_SECONDS)))
        if isinstance(outcome, Problem):
            status = "unknown" if outcome.code == "SAVE_UNKNOWN" else "failed"
            return {"status": status, "reason": str(outcome)}
        return {"status": "running"} if outcome is None else {"status": "succeeded", **outcome}

    @asynccontextmanager
    async def _editor(self) -> AsyncIterator[Tab]:
        async with self._browser.borrowed() as context, opened(context, self._config) as tab:
            yield tab

    async def _finished(self, work: Work) -> Result:
        """The host tells the person that a write is done, so only a confirmed save succeeds."""
        job_id = self._jobs.start(work)
        outcome = await self._jobs.outcome(job_id, self._config.timeouts.save)
        if outcome is None:
            ask = f"Do not save again; ask draft_job with job_id {job_id}."
            raise Problem("STILL_RUNNING", f"The save is still running. {ask}")
        if isinstance(outcome, Problem):
            raise outcome
        return outcome


def _time(milliseconds: int | None) -> str | None:
    if milliseconds is None:
        return None
    return datetime.fromtimestamp(milliseconds / 1000, _KOREA).isoformat(timespec="minutes")
