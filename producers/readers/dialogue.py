"""One conversation with an agent, as it unfolds."""

from collections import Counter
from collections.abc import Iterator

from thrice.producers.events.harness_text import INTERRUPTS, refusal_reason, typed_text
from thrice.producers.events.ids import nth_step_id, prompt_id, task_id
from thrice.producers.readers.reader import Json, run_name


class Dialogue:
    """Makes an episode's events, with the ids that the agent's hooks give them too.

    `role` is that of whoever prompts the agent. None means another agent, whose first prompt is
    the task and whose words are nobody's correction.
    """

    def __init__(self, episode: str, agent: str | None, role: str | None = "user") -> None:
        self.episode, self.agent, self.role = episode, agent, role
        self.time: object = None
        self.task: object = None
        self._task_id = task_id(episode)
        self._last_id = ""
        self._thought = ""
        self._interrupted = False
        self._prompts: Counter[str] = Counter()

    def event(self, kind: str, id: str, **fields: object) -> Json:
        self._last_id = id
        common = {"kind": kind, "id": id, "episode": self.episode, "agent": self.agent}
        return {**common, "time": self.time, **fields}

    def interrupt(self) -> None:
        self._interrupted = True

    def prompt(self, id: str, blocks: list[str]) -> Iterator[Json]:
        """A message in the user's name, of which only the typed part is kept."""
        if any(block.lstrip().startswith(INTERRUPTS) for block in blocks):
            self.interrupt()
        text = "\n".join(filter(None, map(typed_text, blocks)))
        if not text:
            return
        if not self._prompts:
            yield self.event("task", self._task_id, goal=text, task=self.task)
        words = prompt_id(self.episode, text)
        self._prompts[words] += 1
        if self.role:
            yield self.event(
                "message",
                id,
                alias=prompt_id(self.episode, text, self._prompts[words]),
                role=self.role,
                text=text,
                interrupted=self._interrupted or None,
            )
        self._interrupted, self._thought = False, ""

    def aside(self, id: str, text: str) -> Iterator[Json]:
        """Words typed in the middle of a turn. `aside` tells hooks that they may not have heard."""
        if not text.startswith("/") and (text := typed_text(text)) and self.role:
            self._prompts[words := prompt_id(self.episode, text)] += 1
            alias = prompt_id(self.episode, text, self._prompts[words])
            yield self.event("message", id, alias=alias, role=self.role, text=text, aside=True)

    def reply(self, id: str, text: str) -> Iterator[Json]:
        if text.strip():
            self._thought = text
            yield self.event("message", id, role="assistant", text=text)

    def think(self, text: str) -> None:
        self._thought = text or self._thought

    def reasoning(self) -> str | None:
        """What the agent said since its last call."""
        thought, self._thought = self._thought, ""
        return thought or None

    def step(self, id: str, tool: object, arguments: object, result: Json) -> Json:
        call = {"tool": tool or "unknown", "input": arguments, "reasoning": self.reasoning()}
        return self.event("step", id, **(call | result))

    def unrun(self, id: str, result: str) -> Iterator[Json]:
        """A call that never ran is no step, but the words of whoever refused it are a message."""
        reason = refusal_reason(result)
        if reason and self.role:
            yield self.event("message", id, role=self.role, text=reason, refusal=True)
        elif reason is not None or result.startswith(INTERRUPTS):
            self.interrupt()

    def end(self, success: bool | None = None) -> Iterator[Json]:
        """The id follows the last event's, so that a conversation that went on ends anew."""
        if self._last_id:
            yield self.event("outcome", f"{self._last_id}:end:{success}", success=success)


class StepAliases:
    """The ids that calls get from hooks which are told no call id, and so count equal calls."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def next(self, episode: str, arguments: object, result: Json) -> str | None:
        if result.get("refused"):  # no hook follows a call that did not run
            return None
        self._counts[first := nth_step_id(episode, arguments)] += 1
        id = nth_step_id(episode, arguments, self._counts[first])
        return f"{id}:unknown" if result.get("unsure") else id


class TracedRequest(Dialogue):
    """One request to an application, known by its traces. Several may share an episode."""

    def __init__(self, id: str, episode: str | None, agent: str | None, role: str) -> None:
        super().__init__(episode or id, agent, role)
        self.id = id
        self._task_id = task_id(id)
        self._seen: set[str] = set()

    @property
    def began(self) -> bool:
        return bool(self._last_id)

    def read_history(self, history: list[tuple[object, str]]) -> Iterator[Json]:
        """Each call of the model repeats the history, so only an unanswered prompt is new."""
        answer = ""
        blocks: list[str] = []
        for role, text in history:
            if role in ("assistant", "tool"):
                answer, blocks = text if role == "assistant" else "", []
            elif role == "user" and typed_text(text):
                blocks.append(text)
        if blocks and (id := run_name(self.id, blocks)) not in self._seen:
            self._seen.add(id)
            yield from self.answer(answer)
            # No hook sees this prompt, and the same words in a later turn are a new message.
            yield from ({**event, "alias": None} for event in self.prompt(id, blocks))

    def answer(self, text: str) -> Iterator[Json]:
        """Known by its words, since it comes again in the next turn's history."""
        return self.reply(run_name(f"{self.episode}:answer", text), text)
