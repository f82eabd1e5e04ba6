import csv
import json

from hearth.ledger.rules import spent_limit
from hearth.wire import ledger, runs

DAY = 24 * 3600


def spend(plugin, tokens, model="unheard-of", provider=""):
    seen = plugin.open().snapshot
    decision = {"run_id": seen.run_id, "version": seen.version, "rule": "1.open"}
    entry = plugin.call(runs.RECORD, tool=runs.MODEL_CALL, action="allow", **decision)
    for _ in range(2):  # a repeated report counts once
        used = {"input": tokens}
        plugin.call(
            ledger.METER, entry_id=entry.entry_id, model=model, provider=provider, tokens=used
        )


def stopped_by(plugin):
    limit = spent_limit(plugin.open().snapshot.limits, plugin.store.clock())
    return limit and (limit.house, limit.period, limit.unit)


def test_an_unpriced_model_is_capped_by_tokens_until_the_next_day(plugin, time):
    spend(plugin, 2_900_000)
    assert not stopped_by(plugin) and "80% used" in plugin.notices()
    spend(plugin, 100_000)
    assert stopped_by(plugin) == (False, "day", "unpriced")
    time.now += DAY
    assert not stopped_by(plugin)


def test_usage_that_comes_with_a_verdict_counts_once_and_before_the_verdict(plugin):
    seen = plugin.open().snapshot
    allow = {"run_id": seen.run_id, "tool": runs.MODEL_CALL, "action": "allow", "rule": "1.open"}
    entry_id = plugin.call(runs.RECORD, version=seen.version, **allow).entry_id
    usage = {"entry_id": entry_id, "model": "unheard-of", "tokens": {"input": 3_000_000}}

    recorded = plugin.call(runs.RECORD, version=seen.version, usage=usage, **allow)

    assert not recorded.entry_id and spent_limit(recorded.stale.limits, plugin.store.clock())
    assert not plugin.call(ledger.METER, **usage).ok
    assert max(limit.used for limit in plugin.open().snapshot.limits) == 3_000_000


def test_a_monthly_cap_of_the_house_outlasts_the_day_and_can_be_topped_up(hearth, plugin, time):
    hearth("budget", "set", "house", "--monthly-tokens", "1000")
    spend(plugin, 1000)
    time.now += DAY
    assert stopped_by(plugin) == (True, "month", "tokens")
    assert "household's monthly budget is used up" in plugin.notices()

    plugin.call(ledger.TOP_UP, account="telegram:2", whom="house")

    assert not stopped_by(plugin)


def test_flat_rate_use_is_shown_at_list_price_and_marked_but_spends_no_money_cap(hearth, plugin):
    spend(plugin, 100_000, "gpt-5", "openai-codex")

    assert "$0.12 at list price (flat rate)" in hearth("usage", "--days", "36500")
    used = {limit.unit: limit.used for limit in plugin.open().snapshot.limits}
    assert used == {"micro_usd": 0, "unpriced": 100_000}


def test_usage_comes_by_model_and_agent_as_json_and_as_inert_csv(hearth, plugin):
    spend(plugin, 7, "=cmd()")
    since = ("--days", "36500")

    (by_model,) = csv.DictReader(hearth("usage", "--by", "model", "--csv", *since).splitlines())
    (by_agent,) = json.loads(hearth("usage", "--by", "agent", "--json", *since))

    assert (by_model["model"], by_model["input_tokens"], by_model["usd"]) == ("'=cmd()", "7", "")
    assert (by_agent["agent"], by_agent["usd"]) == ("default (Alice)", None)
