"""Results of tau-bench and tau2-bench: conversations with a simulated customer, and a reward."""

from collections.abc import Iterator

from thrice.producers.readers.chat import Chat
from thrice.producers.readers.dialogue import Dialogue
from thrice.producers.readers.reader import Json, Reader, objects, part, role_of, run_name, text_of


class TauBench(Reader):
    """The task's hidden instruction and right actions are left out, or examples would leak them."""

    name = "tau-bench file"

    @staticmethod
    def recognises(record: Json) -> bool:
        return {"task_id", "traj"} <= record.keys() or bool(objects(record.get("simulations")))

    def feed(self, record: Json) -> Iterator[Json]:
        for trial in objects(record.get("simulations")) or [record]:
            messages = objects(trial.get("traj") or trial.get("messages"))
            name = f"{self.stem}-{trial.get('task_id')}-{trial.get('trial')}"
            run = Dialogue(run_name(name, messages), None, "customer")
            run.task = f"{self.stem[:200]}-{trial.get('task_id')}"
            yield from Chat(run).events([m for m in messages if _concerns_agent(m)])
            yield from run.end(_success(trial))


def _success(trial: Json) -> bool | None:
    reward = trial.get("reward", part(trial, "reward_info").get("reward"))
    try:
        return float(str(reward)) >= 1 - 1e-6
    except ValueError:
        return None


def _concerns_agent(message: Json) -> bool:
    """Neither the customer's own tools nor the simulator's sign-off, such as `###STOP###`."""
    text = text_of(message.get("content")).strip()
    signs_off = role_of(message) == "user" and text.startswith("###") and text.endswith("###")
    return not signs_off and message.get("requestor") != "user"
