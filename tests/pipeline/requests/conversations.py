"""Conversations that are short to write, and the lessons that they yield."""

from itertools import count

from tests.pipeline.learner import edit
from thrice.pipeline.requests.suggestions import choose, patterns_in
from thrice.pipeline.requests.turns import TurnBuilder
from thrice.producers.events import clean

TASKS = (
    "Add a coupon field to the cart",
    "Speed up the invoice export",
    "Show the delivery date on the order page",
    "Let admins archive a product",
    "Retry failed webhooks",
    "Sort the search results by price",
)
_DAY, _START = 86_400, 1_772_000_000
_days = count()


def says(text, role="user"):
    return {"kind": "message", "role": role, "text": text}


def conversation(*later, name=None):
    """A task that the agent finishes, then `later`: events, or what the person types."""
    day = next(_days)
    task, name = TASKS[day % len(TASKS)], name or f"chat-{day}"
    done = [says(task), edit(f"src/part{day}.py", "a", "b"), says("Done.", "assistant")]
    events = [*done, *(says(each) if isinstance(each, str) else each for each in later)]
    return [
        {"id": f"{name}/{n}", "episode": name, "time": _START + day * _DAY + n * 60} | event
        for n, event in enumerate(events)
    ]


def each_says(*texts, then=()):
    return [event for text in texts for event in conversation(text, *then)]


def turns_of(events):
    listener = TurnBuilder()
    for event in events:
        listener.take(clean({"project": "shop"} | event))
    return list(listener.turns.values())


def offered(events):
    return choose(patterns_in("shop", turns_of(events), 3, []), {}, {}, None).offered


def lessons(events):
    return [pattern.first.lesson for pattern in offered(events)]
