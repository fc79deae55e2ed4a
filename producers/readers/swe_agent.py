"""SWE-agent trajectories: actions and observations, with no exit codes."""

from collections.abc import Iterator

from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import Json, Reader, objects, part, role_of, run_name, text_of
from thrice.producers.readers.results import guessed


class SweAgent(Reader):
    name = "SWE-agent run"

    @staticmethod
    def recognises(record: Json) -> bool:
        return any("action" in step for step in objects(record.get("trajectory")))

    def feed(self, record: Json) -> Iterator[Json]:
        steps = objects(record.get("trajectory"))
        run = Dialogue(run_name(self.stem, steps), "swe-agent")
        if goal := _goal(record):
            yield run.event("task", f"{run.episode}:task", goal=goal, task=self.stem)
        for index, step in enumerate(steps):
            action, output = text_of(step.get("action")).strip(), text_of(step.get("observation"))
            if action:
                run.think(text_of(step.get("thought")))
                result = guessed("bash", action, output)
                yield run.step(f"{run.episode}:{index}", "bash", action, result)
        # A patch that was handed in may still be wrong, but a run that broke off has failed.
        broke_off = text_of(part(record, "info").get("exit_status")).startswith("exit_")
        yield from run.end(False if broke_off else None)


def _goal(record: Json) -> str:
    for message in objects(record.get("history")):
        if role_of(message) == "user" and not message.get("is_demo"):
            prompt = text_of(message.get("content"))
            issue = prompt.partition("\nISSUE:")[2].partition("\nINSTRUCTIONS:")[0]
            issue = issue or prompt.partition("<pr_description>")[2].partition("</pr_desc")[0]
            return (issue or prompt).strip()
    return ""
