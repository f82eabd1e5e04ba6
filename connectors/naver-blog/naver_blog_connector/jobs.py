"""Saves that may outlive their call, and what a failure of one means."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from .errors import Problem, explained

MAX_JOBS_KEPT = 50

Result = dict[str, Any]


@dataclass
class Progress:
    """How far a job has come, which decides whether its failure is plain or UNKNOWN."""

    unconfirmed: str = ""  # set just before save is pressed: what may then have been saved
    copy_id: str = ""  # set once Naver has confirmed an overwrite's copy of the old draft


Work = Callable[[Progress], Awaitable[Result]]


class Jobs:
    def __init__(self, limit_seconds: float) -> None:
        self._limit_seconds = limit_seconds
        self._tasks: dict[str, asyncio.Task[Result | Problem]] = {}

    def start(self, work: Work) -> str:
        for old in list(self._tasks)[:-MAX_JOBS_KEPT]:
            if self._tasks[old].done():
                del self._tasks[old]
        job_id = secrets.token_hex(4)
        self._tasks[job_id] = asyncio.create_task(self._run(work))
        return job_id

    async def outcome(self, job_id: str, wait_seconds: float) -> Result | Problem | None:
        """None while it runs. Giving up on the wait does not stop the job."""
        task = self._tasks.get(job_id)
        if task is None:
            message = "No such job is remembered. Look at list_drafts to see what was saved."
            raise Problem("JOB_NOT_FOUND", message)
        await asyncio.wait([task], timeout=wait_seconds)
        return task.result() if task.done() else None

    async def _run(self, work: Work) -> Result | Problem:
        progress = Progress()
        try:
            async with asyncio.timeout(self._limit_seconds):
                return await work(progress)
        except Exception as error:
            return _failure(explained(error), progress)


def _failure(problem: Problem, progress: Progress) -> Problem:
    copy = f" A copy of the old draft was saved as {progress.copy_id}." if progress.copy_id else ""
    if progress.unconfirmed:
        return Problem(
            "SAVE_UNKNOWN",
            f"Save was pressed, but Naver did not confirm {progress.unconfirmed}. "
            f"Do not save again; look at list_drafts.{copy}",
        )
    left = " The draft was not overwritten." if copy else " Nothing was saved."
    return Problem(problem.code, f"{problem}{left}{copy}", problem.need)
