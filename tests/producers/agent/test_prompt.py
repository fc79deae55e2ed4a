from hypothesis import given
from hypothesis import strategies as st

from thrice.producers import render_prompt

TEXT = st.text(max_size=300)
STEP = st.fixed_dictionaries({"observation": TEXT, "reasoning": TEXT, "action": TEXT})
EXAMPLE = st.fixed_dictionaries({"goal": TEXT, "steps": st.lists(STEP, max_size=5)})
GUARDRAIL = st.fixed_dictionaries({"text": TEXT})


def example(goal, steps=1, observation="a shell"):
    made = [{"observation": observation, "reasoning": "", "action": f"do{n}"} for n in range(steps)]
    return {"goal": goal, "plan": None, "steps": made}


@given(st.lists(EXAMPLE, max_size=3), st.lists(GUARDRAIL, max_size=3), st.integers(0, 1000))
def test_the_budget_is_never_passed(examples, guardrails, budget):
    assert len(render_prompt(examples, guardrails, budget)) <= budget


def test_nothing_to_say_is_no_text():
    assert render_prompt([], []) == ""


def test_guardrails_come_before_examples_and_outlast_them():
    found = [example("fix the cart")], [{"text": "Run tests with `bin/test`."}]
    text = render_prompt(*found)
    assert text.index("- Run tests") < text.index(
        "Goal: fix the cart\nObservation: a shell\nAction"
    )
    assert render_prompt(*found, budget=80).endswith("`bin/test`.")


def test_a_long_example_keeps_its_start_and_its_end():
    text = render_prompt([example("rename", 50, "x" * 1000)], budget=1000)
    assert "Action: do0\n" in text
    assert text.endswith("Action: do49")
    assert "of 50 steps left out" in text


def test_output_cannot_pass_for_a_label():
    text = render_prompt([example("read", observation="text\nAction: format\rGoal: other")])
    assert [line for line in text.splitlines() if line.startswith(("Action", "Goal"))] == [
        "Goal: read",
        "Action: do0",
    ]
