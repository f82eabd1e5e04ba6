"""Searching and reading. None of it marks mail as read."""

from dataclasses import dataclass

from hermes_hearth_mail.zones import TimeZone

from .. import bodies
from ..api import GmailApi, Json, checked_id
from ..days import in_own_days
from ..errors import Code, Failure, invalid
from ..headers import Zone, envelope, reply_all, snippet
from ..label_book import LabelBook
from ..lookup import MAX_BULK, matching_ids, remaining_with_headers
from ..results import as_text, check_offset, fitting, page

MAX_RESULTS = 25
BODY_CHARACTERS = 20_000
THREAD_MESSAGES = 20
THREAD_BODY_CHARACTERS = 5_000
HEADER_CHARACTERS = 3_000
LISTED_HEADER_CHARACTERS = 300
ATTACHMENT_LIST_CHARACTERS = 8_000
SEE_MESSAGE = "; see get_message"


@dataclass(frozen=True)
class Reading:
    api: GmailApi
    output: str = ""  # the folder for files

    async def get_profile(self) -> str:
        """The account's address."""
        return as_text({"account": await self._own_address()})

    async def search_messages(
        self, query: str = "", limit: int = 10, page_token: str = "", time_zone: TimeZone = None
    ) -> str:
        """Search with Gmail's syntax (from: is:unread newer_than:2d). limit: up to 25."""
        if not 1 <= limit <= MAX_RESULTS:
            raise invalid(f"The limit must be between 1 and {MAX_RESULTS}.")
        query = in_own_days(query, time_zone)
        listed = await self.api.get("messages", q=query, maxResults=limit, pageToken=page_token)
        ids = [one["id"] for one in listed.get("messages", [])]
        messages = await remaining_with_headers(self.api, ids)
        book = await LabelBook.fetch(self.api) if messages else LabelBook([])
        answer: Json = {
            "messages": [
                envelope(message, time_zone, LISTED_HEADER_CHARACTERS, SEE_MESSAGE)
                | {"labels": book.names(message.get("labelIds", [])), "snippet": snippet(message)}
                for message in messages
            ]
        }
        if token := listed.get("nextPageToken"):
            answer["next_page_token"] = token
        if not page_token:
            total = len(await matching_ids(self.api, query) if token else messages)
            answer["total"] = total if total <= MAX_BULK else f"more than {MAX_BULK}"
        return as_text(answer)

    async def get_message(
        self, message_id: str, offset: int = 0, time_zone: TimeZone = None
    ) -> str:
        """Read one message. offset continues a cut body."""
        message = await self.api.get(f"messages/{checked_id(message_id)}", format="full")
        answer = envelope(message, time_zone, HEADER_CHARACTERS)
        if offset == 0:
            book = await LabelBook.fetch(self.api)
            answer["labels"] = book.names(message.get("labelIds", []))
            everyone = reply_all(message, await self._own_address())
            fits = len(as_text(everyone)) <= HEADER_CHARACTERS
            answer["reply_all"] = everyone if fits else "Too many recipients to list."
        return as_text(answer | await self._content(message, time_zone, offset, BODY_CHARACTERS))

    async def get_attachment(self, message_id: str, number: int = 1) -> str:
        """Get one of get_message's attachments as a file. The first is number 1."""
        if not self.output:
            raise Failure(Code.UNAVAILABLE, "The host gave no folder for files.")
        message = await self.api.get(f"messages/{checked_id(message_id)}", format="full")
        files = (await bodies.content(self.api, message, None)).attachments
        if not 1 <= number <= len(files):
            raise Failure(Code.NOT_FOUND, f"It has {len(files)} attachments, counted from 1.")
        file = files[number - 1]
        await bodies.download(self.api, message_id, file)
        return as_text({"path": str(file.save_in(self.output)), **file.listing})

    async def get_thread(self, thread_id: str, offset: int = 0, time_zone: TimeZone = None) -> str:
        """Read a conversation, oldest first. offset skips messages."""
        thread = await self.api.get(f"threads/{checked_id(thread_id)}", format="full")
        messages = thread.get("messages", [])
        check_offset(offset, len(messages))
        book = await LabelBook.fetch(self.api)
        shown = [
            envelope(message, time_zone, LISTED_HEADER_CHARACTERS, SEE_MESSAGE)
            | {"labels": book.names(message.get("labelIds", []))}
            | await self._content(message, time_zone, 0, THREAD_BODY_CHARACTERS)
            for message in messages[offset : offset + THREAD_MESSAGES]
        ]
        return page("messages", shown, offset, len(messages))

    async def _own_address(self) -> str:
        return str((await self.api.get("profile"))["emailAddress"])

    async def _content(self, message: Json, zone: Zone, offset: int, limit: int) -> Json:
        read = await bodies.content(self.api, message, zone)
        text = read.text
        check_offset(offset, len(text))
        end = offset + limit
        content: Json = {"body": text[offset:end]}
        if end < len(text):
            content["cut"] = (
                f"{len(text) - end} more characters; call get_message with offset={end}."
            )
        if read.warnings:
            content["warnings"] = read.warnings
        if files := [one.listing for one in read.attachments]:
            content["attachments"] = listed = fitting(files, ATTACHMENT_LIST_CHARACTERS)
            if len(listed) < len(files):
                content["attachments_cut"] = f"{len(files) - len(listed)} more; open it in Gmail."
        return content
