import json

import pytest

from tests.end_to_end.examples.runs import episodes
from tests.producers.models import ModelServer
from thrice.producers import Agent, ChatModel, Client, Feedback, ModelError


class Safe:
    actions = "dial NUMBER, or pull"

    def reset(self):
        self._dialled = False
        return "The safe is shut."

    def step(self, action):
        if action == "pull" and self._dialled:
            return Feedback("It opens.", done=True, success=True)
        self._dialled = action == "dial 42"
        return Feedback("Click.", error=False) if self._dialled else Feedback("Jammed.", error=True)


def copycat(system, user):
    """It knows the number only if an example or a guardrail shows it."""
    if "action alone" not in user:
        return "Plan: dial, then pull" if "plan alone" in user else "Try the dial."
    return "Action: dial 42" if "dial 42" in system and "Click." not in user else "pull"


@pytest.fixture
def server():
    with ModelServer(copycat) as running:
        yield running


@pytest.fixture
def agent(project, server):
    with Client(project.name, url=project.stack.redis_url, timeout=20) as client:
        yield Agent(client, ChatModel("copycat", url=server.url + "/v1"), max_steps=3)


def attempt(agent, project):
    result = agent.run("open the safe", Safe())
    assert agent.client.flush()
    project.wait()
    return result


def test_the_agent_fails_alone_and_succeeds_with_an_example(agent, project, server):
    assert attempt(agent, project)[1:] == (False, ["pull"] * 3)
    assert episodes(project) == []

    seed = '{"goal": "unlock the vault", "steps": [{"action": "dial 42"}, {"action": "pull"}]}'
    project.run("seed", input=seed)
    server.requests.clear()
    result = attempt(agent, project)
    assert result[1:] == (True, ["dial 42", "pull"])

    # Two steps take one plan, two thoughts and two actions, and four lookups.
    assert len(server.requests) == 5
    assert [e["retrievals"] for e in project.call("all_examples")["items"]] == [4, 0]
    own = project.call("examples", goal="open the safe")[0]
    assert (own["episode"], own["plan"]) == (result.episode, "dial, then pull")
    assert own["steps"] == [
        {"observation": "The safe is shut.", "reasoning": "Try the dial.", "action": "dial 42"},
        {"observation": "Click.", "reasoning": "Try the dial.", "action": "pull"},
    ]


def test_the_agent_reads_guardrails(agent, project):
    lesson = "To open the safe, dial 42 first."
    report = {
        "kind": "failure",
        "type": "ERROR",
        "cause": "the safe did not open",
        "lesson": lesson,
    }
    project.publish(report, report, report)
    assert attempt(agent, project).success


def test_a_model_that_fails_ends_the_episode(agent, project, server):
    server.script = [(401, {}, b"")]
    with pytest.raises(ModelError):
        agent.run("open the safe", Safe())
    agent.client.flush()
    project.wait()
    assert [project.call("curation")[name] for name in ("attempts", "successes")] == [1, 0]


def cut_short(text):
    choice = {"message": {"content": text}, "finish_reason": "length"}
    return 200, {}, json.dumps({"choices": [choice]}).encode()


@pytest.mark.parametrize(
    "reply",
    [
        "Action: dial 42",
        "Actions: dial 42",
        "`dial 42`",
        "```bash\ndial 42\n```\nThis turns the dial.",
        "The command to run is:\n\n```\ndial 42\n```",
        "dial 42\nObservation: It opens.\nAction: leave",
    ],
)
def test_the_action_is_taken_out_of_what_surrounds_it(agent, server, reply):
    server.say = lambda system, user: "pull" if "Click." in user else reply
    assert agent.run("open the safe", Safe())[1:] == (True, ["dial 42", "pull"])


@pytest.mark.parametrize(
    "action",
    ["cat > a.md <<EOF\n```sh\nmake\n```\nEOF", "echo `date` `id`", "ls .", "cd a\nmake"],
)
def test_an_action_that_holds_code_marks_or_lines_stays_whole(agent, server, action):
    server.say = lambda system, user: action
    assert agent.run("open the safe", Safe()).actions == [action] * 3


def test_a_thought_that_runs_out_of_tokens_is_used(agent, server):
    server.say = lambda system, user: "pull"
    rambling = "To open a safe, I would first gather the tools. Then I would"
    server.script = [cut_short(rambling), cut_short(rambling), cut_short("```\ndial 42\n```\nThis")]
    assert agent.run("open the safe", Safe())[1:] == (True, ["dial 42", "pull"])
    assert f"Reasoning: {rambling}" in server.requests[-1][2].decode()


@pytest.mark.parametrize("reply", ["dial 4", "```\ndial 4", ""])
def test_an_action_that_runs_out_of_tokens_is_not_taken(agent, server, reply):
    server.script = [cut_short(reply)]
    agent.planning = agent.reasoning = False
    safe = Safe()
    safe.step = lambda action: pytest.fail(f"{action!r} was taken")
    with pytest.raises(ModelError, match="ran out of tokens"):
        agent.run("open the safe", safe)


def test_without_reasoning_a_step_is_one_call(agent, project, server):
    project.run("seed", input='{"goal": "unlock the vault", "steps": [{"action": "dial 42"}]}')
    agent.planning = agent.reasoning = False
    assert attempt(agent, project)[1:] == (True, ["dial 42", "pull"])
    assert len(server.requests) == 2
    assert project.call("all_examples")["items"][0]["retrievals"] == 2
