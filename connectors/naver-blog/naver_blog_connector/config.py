"""What the host gives the server, and how long it waits."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self


@dataclass(frozen=True)
class Timeouts:
    """In seconds."""

    connect: float = 60  # the browser may have to start
    page: float = 40
    step: float = 15
    upload: float = 90
    confirm: float = 25
    queue: float = 60
    read: float = 120
    save: float = 140  # the host gives up at 150
    job: float = 600


@dataclass(frozen=True)
class Config:
    blog_id: str = ""
    browser_url: str = field(default="", repr=False)
    attachment_dir: str = ""
    timeouts: Timeouts = Timeouts()

    @classmethod
    def of(cls, env: Mapping[str, str]) -> Self:
        return cls(
            env.get("NAVER_BLOG_ID", "").strip(),
            env.get("NAVER_BLOG_BROWSER_URL", ""),
            env.get("NAVER_BLOG_ATTACHMENT_DIR", ""),
        )
