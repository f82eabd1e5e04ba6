from hearth.wire import policy as wire
from hearth.wire.base import Done, Speaker
from hearth_sidecar.core.people import directory, lookup
from hearth_sidecar.store.database import Transaction
from hearth_sidecar.store.tool_registry import Toolbox

from . import grants
from .tables import Grant

tools = Toolbox()


@tools.serve(wire.LIST_GRANTS)
def list_grants(tx: Transaction, request: Speaker) -> wire.Grants:
    person = directory.speaker(tx, request.account)
    found = grants.live(tx, Grant.owner_id == person.id)
    return wire.Grants(grants=tuple(grants.view(tx, grant) for grant in found))


@tools.serve(wire.REVOKE_GRANT)
def revoke_grant(tx: Transaction, request: wire.RevokeGrant) -> Done:
    person = directory.speaker(tx, request.account)
    found = grants.live(tx, Grant.owner_id == person.id, Grant.id == request.id)
    grants.revoke(tx, lookup.first(found), request.channel)
    return Done(ok=True)
