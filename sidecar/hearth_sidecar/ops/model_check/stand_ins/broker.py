"""A broker with one stock, for the Toss Securities connector."""

import json
from email.message import Message
from typing import Any
from urllib.parse import urlsplit

from hearth_sidecar.ops.demo.loopback import Answer, LoopbackServer

_STOCK = {"symbol": "AAPL", "name": "Apple", "currency": "USD"}
_READS = {
    "accounts": [{"accountNo": "00001234", "accountSeq": 1, "accountType": "BROKERAGE"}],
    "prices": [_STOCK | {"lastPrice": "185.70"}],
    "stocks": [_STOCK],
    "holdings": {"items": [_STOCK | {"quantity": "12", "lastPrice": "185.70"}]},
    "buying-power": {"currency": "USD", "cashBuyingPower": "5000"},
    "commissions": [{"marketCountry": "US", "commissionRate": "0.001"}],
    "orders": {"orders": [], "hasNext": False},
}


class Broker:
    def __init__(self) -> None:
        self.orders: list[dict[str, Any]] = []
        self.server = LoopbackServer(self._respond)

    def _respond(self, target: str, _headers: Message, body: bytes) -> Answer:
        resource = urlsplit(target).path.removeprefix("/api/v1/")
        if resource == "/oauth2/token":
            return Answer.json({"access_token": "stand-in-token", "expires_in": 86400})
        if resource == "orders" and body:
            self.orders.append(json.loads(body))
            return Answer.json({"result": {"orderId": f"order-{len(self.orders)}"}})
        if resource in _READS:
            return Answer.json({"result": _READS[resource]})
        return Answer.json({"error": {"code": "not-found"}}, 404)
