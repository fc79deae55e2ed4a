"""Events of made-up runs."""


def run(episode, goal, *actions, success=True, **task):
    """Each action is a command, or a step's fields."""
    steps = [
        {"kind": "step", "tool": "bash", "exit_code": 0}
        | ({"input": action, "output": f"did {action}"} if isinstance(action, str) else action)
        for action in actions
    ]
    events = [{"kind": "task", "goal": goal, **task}, *steps, outcome(episode, success)]
    return [event | {"episode": episode} for event in events]


def outcome(episode, success):
    return {"kind": "outcome", "episode": episode, "success": success}


def episodes(project, goal="anything", **query):
    return [example["episode"] for example in project.call("examples", goal=goal, **query)]
