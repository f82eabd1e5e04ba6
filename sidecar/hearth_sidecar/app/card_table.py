"""The table of card handlers, and the approval steps that need it."""

from functools import partial

from hearth.wire.calls import Call
from hearth_sidecar.core.approvals import account_card, asking, deciding
from hearth_sidecar.core.approvals.handlers import TOOL_CARD, CardHandlers
from hearth_sidecar.core.approvals.tables import Approval
from hearth_sidecar.core.people.tables import Person
from hearth_sidecar.core.runs.tables import Run
from hearth_sidecar.features.agenda import changes
from hearth_sidecar.features.agents import proposals
from hearth_sidecar.features.connectors import order_guard, own_order_caps
from hearth_sidecar.features.contacts import saving
from hearth_sidecar.features.dreams import changes as dream_changes
from hearth_sidecar.features.lessons import trainings
from hearth_sidecar.features.memory import entries, list_ticking, lists
from hearth_sidecar.features.messages import messages
from hearth_sidecar.features.projects import cards as project_cards
from hearth_sidecar.features.schedule import reminders, schedules
from hearth_sidecar.features.watches import cards as watch_cards
from hearth_sidecar.features.watches import watches
from hearth_sidecar.store.database import Transaction

HANDLERS = CardHandlers(
    TOOL_CARD,
    account_card.CARD,
    entries.CARD,
    order_guard.CARD,
    own_order_caps.CARD,
    lists.CARD,
    messages.CARD,
    saving.CARD,
    project_cards.CARD,
    list_ticking.CARD,
    proposals.PERSONA_CARD,
    proposals.SKILL_CARD,
    reminders.CARD,
    schedules.CARD,
    changes.CARD,
    dream_changes.CARD,
    trainings.CARD,
    watches.CARD,
    watch_cards.DATE_CARD,
    watch_cards.TODO_CARD,
)

decide = partial(deciding.decide, HANDLERS)
withdraw = partial(deciding.withdraw, HANDLERS)
withdraw_corrected = partial(deciding.withdraw_corrected, HANDLERS)


def ask(
    tx: Transaction, person: Person, call: Call, run: Run | None = None
) -> tuple[Approval, list[Person]]:
    return asking.ask(tx, person, call, run, HANDLERS.of(call))


def expire_overdue(tx: Transaction) -> None:
    """Not a `partial`, since the clock records a failed step by its function's name."""
    deciding.expire_overdue(HANDLERS, tx)
