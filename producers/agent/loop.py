"""The agent of Sarukkai, Xie and Fatahalian (arXiv 2505.00234): plan, then reason and act in turn.

No prompt knows the task. What the agent knows of it comes from examples and guardrails.
"""

from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, Protocol

from thrice.producers.agent.llm import CutShort
from thrice.producers.agent.prompt import DEFAULT_BUDGET, Found, labelled, render_prompt
from thrice.producers.agent.replies import part_of
from thrice.producers.client.sync import Client, Episode
from thrice.producers.events import BARE_TOOL

_ROLE = "You are an agent that reaches a goal one action at a time."
_ORDERS = {
    "plan": "Write a short plan for reaching the goal. Reply with the plan alone.",
    "reasoning": "Think briefly about what to do next. Reply with your reasoning alone.",
    "action": "Choose the next action. Reply with the action alone.\nAction:",
}
_LONGEST_OBSERVATION = 4000


class Feedback(NamedTuple):
    """What an action led to."""

    observation: str
    done: bool = False
    success: bool | None = None
    """Read once `done`. None means that the verdict comes later."""
    error: bool | None = None
    """Whether the action failed. With None, thrice judges by the observation."""


class Model(Protocol):
    def complete(self, system: str, user: str) -> str: ...


class Environment(Protocol):
    @property
    def actions(self) -> str:
        """The actions that it takes, described for the model."""

    def reset(self) -> str:
        """Begin, and return the first observation."""

    def step(self, action: str) -> Feedback: ...


class Result(NamedTuple):
    episode: str
    success: bool | None
    actions: list[str]


@dataclass
class Agent:
    client: Client
    model: Model
    _: KW_ONLY
    k: int = 6
    max_steps: int = 30
    planning: bool = True
    reasoning: bool = True
    """Whether it thinks before each action, which takes a call of its own."""
    budget: int = DEFAULT_BUDGET
    """Characters of examples and guardrails in each prompt."""

    def run(
        self,
        goal: str,
        environment: Environment,
        *,
        task: str | None = None,
        plan: str | None = None,
    ) -> Result:
        """One episode, published as it goes. Reaching `max_steps` is a failure."""
        observation = environment.reset()
        with self.client.episode(goal, plan=plan, observation=observation, task=task) as episode:
            prompter = _Prompter(self, episode, environment.actions)
            if self.planning and not plan:
                prompter.plan()
            actions, success = self._work(prompter, episode, environment, observation)
            episode.outcome(success)
        return Result(episode.id, success, actions)

    def _work(
        self, prompter: "_Prompter", episode: Episode, environment: Environment, observation: str
    ) -> tuple[list[str], bool | None]:
        actions: list[str] = []
        examples = episode.examples(observation=observation, k=self.k)
        prompter.observe(observation)
        while len(actions) < self.max_steps:
            reasoning = None
            if self.reasoning:
                reasoning = prompter.write("reasoning", examples)
                examples = episode.examples(reasoning=reasoning, k=self.k)
            elif actions:
                examples = episode.examples(observation=observation, k=self.k)
            actions.append(action := prompter.write("action", examples))
            feedback = environment.step(action)
            episode.step(
                BARE_TOOL, action, feedback.observation, error=feedback.error, reasoning=reasoning
            )
            if feedback.done:
                return actions, feedback.success
            prompter.observe(observation := feedback.observation)
            if feedback.error is not False:
                prompter.add_guardrails(episode.guard(error=feedback.observation))
        return actions, False


class _Prompter:
    """What the model is shown during one episode."""

    def __init__(self, agent: Agent, episode: Episode, actions: str) -> None:
        self._agent, self._episode = agent, episode
        self._role = f"{_ROLE}\n\n{labelled('actions', actions)}"
        self._history = [labelled("goal", episode.goal), labelled("plan", episode.plan)]
        self._guardrails: Found = episode.guard()

    def plan(self) -> None:
        episode = self._episode
        examples = episode.examples(k=self._agent.k)
        episode.plan = self.write("plan", [{**example, "steps": []} for example in examples])
        episode.publish({"kind": "task", "goal": episode.goal, "plan": episode.plan})

    def observe(self, observation: str) -> None:
        self._history.append(labelled("observation", observation, _LONGEST_OBSERVATION))

    def add_guardrails(self, guardrails: Found) -> None:
        """Add guardrails at the front, so that the budget cuts the oldest."""
        both = (*guardrails, *self._guardrails)
        self._guardrails = list({each["pattern"]: each for each in both}.values())

    def write(self, part: str, examples: Found) -> str:
        advice = render_prompt(examples, self._guardrails, self._agent.budget)
        history = "\n".join(filter(None, self._history))
        system, user = f"{self._role}\n\n{advice}".strip(), f"{history}\n\n{_ORDERS[part]}"
        try:
            text, _ = part_of(self._agent.model.complete(system, user), part)
        except CutShort as error:
            # Half a thought does no harm, but half a command may.
            text, is_whole = part_of(error.text, part)
            if not text or (part == "action" and not is_whole):
                raise
        self._history.append(labelled(part, text))
        return text
