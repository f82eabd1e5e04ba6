"""`hearth agent`."""

from pathlib import Path
from typing import Annotated

import typer

from hearth_sidecar.base.errors import OperatorError

from .shared import AsJson, household, person_named, print_rows

app = typer.Typer(help="People's agents and skills, as folders of Markdown.", no_args_is_help=True)


@app.command("list")
def list_agents(as_json: AsJson = False) -> None:
    """List everyone's agents."""
    from hearth_sidecar.core.people import agents, directory

    with household() as tx:
        rows = [
            {
                "person": person.name,
                "agent": agent.name,
                "published": agent.published,
                "tier": agent.tier,
                "skills": len(agents.skills_of(tx, agent)),
            }
            for person in directory.everyone(tx)
            for agent in agents.usable(tx, person.id)
            if agent.owner_id == person.id
        ]
    print_rows(rows, as_json, "Nobody yet.")


@app.command()
def export(person: str, agent: str, folder: Path) -> None:
    """Write a person's agent to a new folder."""
    from hearth_sidecar.core.people import agents
    from hearth_sidecar.features.agents import folders

    with person_named(person) as (tx, owner):
        found = agents.owned(tx, owner.id, agent)
        folders.export_agent(tx, found, folder)
    print(f"Wrote {found.name} to {folder}.")


@app.command("import")
def import_agent(
    person: str,
    folder: Path,
    name: Annotated[str | None, typer.Option(help="Instead of the name in AGENT.md.")] = None,
) -> None:
    """Give a person the agent in a folder."""
    from hearth_sidecar.features.agents import folders

    with person_named(person) as (tx, owner):
        agent = folders.import_agent(tx, owner, folder, name)
    print(f"{person} now has the agent {agent.name}.")


@app.command()
def import_skills(
    person: str,
    agent: Annotated[str, typer.Option(help="Which of their agents.")] = "default",
    folder: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Default: Hermes's skills folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add Hermes's skills to an agent, and flag those that need the host."""
    from hearth.wire.base import Declined
    from hearth_sidecar.core.people import agents
    from hearth_sidecar.features.agents import folders, markdown, skills

    rows = []
    with person_named(person) as (tx, owner):
        target = agents.owned(tx, owner.id, agent)
        root = folder or Path(tx.store.home.settings().hermes_home) / "skills"
        if not root.is_dir():
            raise OperatorError(f"{root} is not a folder. Name one with --from.")
        for found in folders.skill_folders(root):
            try:
                skill = skills.add(tx, target, markdown.skill_from_folder(found), "cli")
                note = "needs the host, which it will not get" if skill.needs_host else ""
                rows.append({"skill": skill.name, "imported": True, "note": note})
            except markdown.Malformed as problem:
                rows.append({"skill": found.name, "imported": False, "note": str(problem)})
            except Declined:
                rows.append({"skill": found.name, "imported": False, "note": "the agent is full"})
    print_rows(rows, as_json, f"There is no SKILL.md under {root}.")
