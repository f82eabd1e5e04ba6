"""Carrying a conversation's notes and thinking from one request to the next."""

import threading
from collections import OrderedDict

from ..hermes import thinking
from ..hermes.api_modes import ModelRequest
from ..identity.run import Run
from ..wire.notes import KEEP_NOTES, LOAD_NOTES, KeepNotes, KeptNotes, SentRequest

MAX_CONVERSATIONS = 100  # whose thinking is held; losing it costs one cache miss


class Continuity:
    def __init__(self) -> None:
        self._thinking: OrderedDict[str, thinking.Blocks] = OrderedDict()  # by request
        self._lock = threading.Lock()

    def load(self, run: Run) -> None:
        """Load the conversation's notes, before a request is built. Only a chat keeps any."""
        if run.kept is None:
            run.kept = run.sidecar.call(LOAD_NOTES, run.ref) if run.is_in_chat else KeptNotes()
            run.note_parts = run.kept.parts

    def finish(self, run: Run, request: ModelRequest) -> ModelRequest:
        """The finished request with only valid thinking. What the next one needs is stored."""
        before = run.kept or KeptNotes()
        sent = before.last_request
        if thinking.is_signed(request):
            sent = thinking.compare(request, sent, run.snapshot.key)
            request = self._with_thinking(request, before.last_request, sent)
        after = KeptNotes(parts=run.note_parts, last_request=sent)
        if after != before and run.is_in_chat:
            old, new = ({part.id for part in kept.parts} for kept in (before, after))
            changes = KeepNotes(
                run_id=run.snapshot.run_id,
                added=tuple(part for part in after.parts if part.id not in old),
                dropped=tuple(old - new),
                last_request=sent,
            )
            run.sidecar.call(KEEP_NOTES, changes)
        run.kept = after
        return request

    def _with_thinking(
        self, request: ModelRequest, last: SentRequest, sent: SentRequest
    ) -> ModelRequest:
        with self._lock:
            earlier = self._thinking.pop(last.fingerprint, {})
            request = thinking.with_valid_thinking(request, sent.thinking_from, earlier)
            self._thinking[sent.fingerprint] = thinking.blocks_of(request)
            while len(self._thinking) > MAX_CONVERSATIONS:
                self._thinking.popitem(last=False)
        return request
