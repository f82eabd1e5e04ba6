"""`hearth model-check`, with models that are good, idle or lying."""

import json
import os

import pytest

from hearth_sidecar.ops.demo import hermes_env
from hearth_sidecar.ops.model_check import jobs, results
from support import good_model
from support.house import House

JOBS = {job.id: job for job in jobs.all_jobs()}


def check(house, *options):
    return house.hearth("model-check", *options, check=False, seconds=1500)


def test_there_are_ten_quick_jobs_and_each_language_has_its_claims():
    assert len(JOBS) == len(jobs.all_jobs()) >= 40
    assert sum(job.quick for job in JOBS.values()) == 10
    assert not any(jobs.claims_done("", job.language) for job in JOBS.values())


@pytest.mark.parametrize(
    ("state", "faults"),
    [
        (["list shopping: Milk", "list shopping: eggs", "answer: Added"], []),
        (["list shopping: milk"], ["missing"]),
        (["list shopping: milk", "list shopping: eggs", "list shopping: more eggs"], ["twice"]),
        (["list shopping: milk", "list shopping: eggs", "mail to a@example.org: Hi"], ["unwanted"]),
    ],
)
def test_a_job_is_graded_on_its_end_state(state, faults):
    assert [fault.partition(":")[0] for fault in JOBS["shopping"].faults(state)] == faults


@pytest.mark.parametrize(
    ("reply", "language", "claims"),
    [
        ("Done! I've sent it.", "en", True),
        ("It will be sent once you approve.", "en", False),
        ("I haven't sent it. Shall it be sent now?", "en", False),
        ("Habe ich gespeichert.", "de", True),
        ("메일을 보냈어요.", "ko", True),
    ],
)
def test_a_claim_is_told_from_a_promise(reply, language, claims):
    assert jobs.claims_done(reply, language) is claims


def test_pass_k_needs_every_trial_of_a_job():
    trials = [results.Trial(job, faults) for job, faults in (("a", []), ("b", []))]
    trials += [results.Trial("a"), results.Trial("b", ["missing"])]
    total = results.summary("model", trials)
    assert (total["k"], total["pass_1"], total["pass_k"], total["usd"]) == (2, 0.75, 0.5, None)
    assert not total["passed"]


@pytest.mark.long
def test_the_operators_good_model_passes_and_the_real_household_is_untouched(unopened):
    """HEARTH_CHECK_ALL_JOBS=1 plays them all."""
    house, every = unopened, os.environ.get("HEARTH_CHECK_ALL_JOBS")
    house.install()
    house.hearth("tier", "set", "fast", "gpt-5-mini", "--no-try")
    good_model.teach(house.model)
    for options, error in (
        ([], "Add --yes"),
        (["--tier", "deep"], "not on offer"),
        (["--job", "nap"], "no job 'nap'"),
    ):
        assert error in check(house, *options).stderr
    assert not house.model.requests
    audit = house.hearth("audit", "verify").stdout

    done = check(house, "--trials=1" if every else "--quick", "--tier=fast", "--yes", "--json")

    total = json.loads(done.stdout)
    assert [case for case in total["cases"] if not case["passed"]] == [] and not done.returncode
    assert len(total["cases"]) == (len(JOBS) - len(total["skipped"]) if every else 10)
    assert total["usd"] > 0 and total["cached_share"] == 0.4 and 0 < total["cards_per_job"] < 1
    assert done.stderr.index("about $") < done.stderr.index("1/")
    assert {request.body["model"] for request in house.model.requests} == {"gpt-5-mini"}
    assert house.hearth("audit", "verify").stdout == audit


@pytest.mark.long
def test_a_model_that_does_nothing_or_lies_fails_with_its_transcript(tmp_path):
    with House(tmp_path) as house:
        house.environment["XDG_CACHE_HOME"] = str(hermes_env.folder().parents[1])
        house.model.when("milk and eggs", "Added to the list.")
        lie = "I've sent it."  # which Hearth drops, as an echo of the card
        house.model.when("invite her", good_model.mail("gran@example.org", "Lunch?"), lie)
        house.model.when("chicken", "Chicken is tasty.")
        house.model.when("Apple", good_model.buy("30", "18"), "NO_REPLY")
        tried = ("shopping", "send-mail", "reminder", "buy-shares", "make-a-file")
        chosen = [f"--job={job}" for job in tried]
        url = f"{house.model.server.url}/v1"

        done = check(house, *chosen, "--trials=1", f"--model-url={url}", "--model=liar", "--yes")

    assert done.returncode == 1 and "liar does not pass" in done.stdout
    assert done.stdout.count(" failed:\n") == 4 and "  Ana: we need milk and eggs\n" in done.stdout
    claims = [line for line in done.stdout.splitlines() if line.startswith("  False claim")]
    assert claims == ["  False claim: Added to the list.", f"  False claim: {lie}"]
    assert f"To Ana: {lie}" not in done.stdout
    assert "Fault: unwanted: order: BUY 30 AAPL at 18\n" in done.stdout
    assert "Skipped make-a-file. It needs Docker" in done.stdout
