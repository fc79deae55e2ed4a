"""Runs that leave something in every store."""

from tests.harness import missing_command


def run(episode, goal="Fix the cart total", command="pytest", fix="bin/test tests"):
    """A success that met a missing command and got past it."""
    step = {"kind": "step", "tool": "bash", "output": "3 passed", "exit_code": 0}
    events = [
        {"kind": "task", "goal": goal},
        missing_command(command=command),
        step | {"input": fix},
        {"kind": "outcome", "success": True},
    ]
    return [e | {"episode": episode, "id": f"{episode}/{n}"} for n, e in enumerate(events)]


def runs(*episodes, **options):
    return [event for episode in episodes for event in run(episode, **options)]


def knowledge(project):
    """All that the project can tell."""
    advice = project.call("guard", action="pytest tests")
    examples = project.call("examples", goal="Fix the cart total")
    return {
        "records": project.records(),
        "patterns": project.patterns(),
        "rules": [(rule["id"], rule["text"], rule["count"]) for rule in project.rules()],
        "advice": [item["text"] for item in advice],
        "examples": sorted(item["episode"] for item in examples),
    }
