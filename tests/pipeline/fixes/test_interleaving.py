"""In a fleet the steps of many runs arrive mixed, and the counts must not depend on how."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.pipeline.learner import Team, edit, sh
from thrice.pipeline.fixes.scoring import count_runs, supports
from thrice.pipeline.rules.explanation import explained

NO_QUOTA = sh("./deploy", "error: no quota", 1)
NO_PYTEST = sh("pytest", "bash: pytest: command not found", 127)
NO_MANIFEST = sh("cargo build", "error: could not find `Cargo.toml` in `/src`", 101)
STRETCHES = [
    [NO_QUOTA],
    [NO_QUOTA, sh("./deploy")],
    [NO_QUOTA, sh("make quota"), sh("./deploy")],
    [NO_QUOTA, sh("make quota"), NO_QUOTA],
    [NO_QUOTA, edit("deploy.go", "a", "b"), sh("./deploy")],
    [NO_PYTEST],
    [NO_PYTEST, sh("uv run pytest")],
    [sh("ls")],
]
RUNS = st.lists(st.sampled_from(STRETCHES), min_size=1, max_size=3).map(
    lambda stretches: [step for stretch in stretches for step in stretch]
)


def counts(team):
    return {
        pattern.first.fingerprint: (
            pattern.count,
            pattern.occurrences,
            count_runs(pattern.observations),
            {key: (len(s.worked), s.tried) for key, s in supports(pattern.observations).items()},
        )
        for pattern in team.patterns.values()
    }


@settings(max_examples=60)
@given(st.lists(RUNS, min_size=2, max_size=5), st.data())
def test_runs_count_the_same_however_their_steps_are_mixed(runs, data):
    in_turn, mixed = Team(), Team()
    for run in runs:
        in_turn.run(*run)
    steps = [iter(run) for run in runs]
    for number in data.draw(st.permutations([n for n, run in enumerate(runs) for _ in run])):
        mixed.take(next(steps[number]) | {"episode": f"run-{number}"})

    assert counts(mixed) == counts(in_turn)
    for count, _, _, remedies in counts(mixed).values():
        assert count <= len(runs)
        assert all(worked <= tried <= count for worked, tried in remedies.values())


@pytest.mark.parametrize(
    "stretch",
    [
        [NO_QUOTA, sh("make quota"), sh("./deploy")],
        [NO_PYTEST, sh("uv run pytest")],
        [NO_MANIFEST, sh("cargo build --manifest-path api/Cargo.toml")],
    ],
)
def test_a_remedy_that_each_run_needs_again_and_again_counts_once_a_run(stretch):
    team = Team().interleave(stretch * 2, stretch * 3, stretch * 4)
    shown = explained(team.pattern, team.project.baseline())
    assert (team.pattern.count, shown["for"]) == (3, ["the remedy worked in 3 of 3 tries"])
