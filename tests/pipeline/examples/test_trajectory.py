import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.pipeline.examples.trajectory import trajectories
from thrice.producers.events import clean

EVENTS = {
    "A": {"kind": "task", "goal": "A"},
    "B": {"kind": "task", "goal": "B"},
    "s": {"kind": "step", "tool": "bash", "input": "ls"},
    "m": {"kind": "message", "role": "user", "text": "asked"},
    "+": {"kind": "outcome", "success": True},
    "-": {"kind": "outcome", "success": False},
    "?": {"kind": "outcome", "success": None},
}


def read(*events):
    return list(trajectories(clean({"time": 1} | EVENTS.get(str(e), e)) for e in events))


@pytest.mark.parametrize(
    ("story", "expected"),
    [
        ("As+", [("A", 1, True)]),
        ("As?s+", [("A", 2, True)]),
        ("As+s-", [("A", 1, True)]),
        ("As-+", [("A", 1, False)]),
        ("As-Ass+", [("A", 1, False), ("A", 2, True)]),
        ("As?Bss+", [("A", 1, None), ("B", 2, True)]),
        ("AsAs+", [("A", 2, True)]),
        ("AsBs+", [("A", 1, None), ("B", 1, True)]),
        ("msm+", [("asked", 1, True)]),
        ("mAs+", [("A", 1, True)]),
        ("s+", [("", 1, True)]),
    ],
)
def test_where_trajectories_begin_and_end(story, expected):
    assert [(t.goal, t.length, t.success) for t in read(*story)] == expected


@given(st.text(list(EVENTS), max_size=12), st.text(list(EVENTS), max_size=6))
def test_later_events_change_nothing_that_was_decided(story, sequel):
    later = read(*story, *sequel)
    assert all(t == later[at] for at, t in enumerate(read(*story)) if t.success is not None)


@pytest.mark.parametrize(
    ("tool", "given", "action"),
    [
        ("Bash", {"command": "make", "description": "build"}, "make"),
        ("sql", "SELECT 1", "SELECT 1"),
        ("search", "red shoes", "search red shoes"),
        ("get_order", {"id": "주문"}, 'get_order {"id": "주문"}'),
        (
            "http",
            {"url": "http://localhost/a", "n": 1},
            'http {"url": "http://localhost/a", "n": 1}',
        ),
        ("action", "go north", "go north"),
    ],
)
def test_an_action_is_what_another_agent_would_need(tool, given, action):
    [made] = read("A", {"kind": "step", "tool": tool, "input": given}, "+")
    assert made.steps[0].action == action


def test_an_error_is_observed_like_any_output():
    [made] = read("A", {"kind": "step", "tool": "pay", "error": "card declined"}, "s", "+")
    assert made.steps[1].observation == "card declined"
