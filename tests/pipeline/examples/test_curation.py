from hypothesis import given
from hypothesis import strategies as st

from thrice.pipeline.examples.contest import new_contest
from thrice.pipeline.examples.exemplars import Entrant, best_per_database, rated

STANDINGS = st.tuples(st.none() | st.floats(0, 1), st.integers(0, 3), st.integers(0, 7))


@given(st.lists(STANDINGS, max_size=6), st.floats(0, 1))
def test_each_database_serves_one_example_and_holds_no_better(entries, rate):
    rivals = [Entrant(str(at), *entry) for at, entry in enumerate(entries)]
    seats = best_per_database(rivals, rate)
    for database in range(3):
        held = [rated(r.quality, rate) for r in rivals if r.members >> database & 1]
        served = [rated(r.quality, rate) for r in rivals if seats[r.id] >> database & 1]
        assert served == sorted(held)[-1:]


def test_a_tie_goes_to_the_shortest_that_shows_anything():
    rivals = [Entrant(str(at), None, length, 1) for at, length in enumerate((0, 5, 2, 2))]
    assert best_per_database(rivals, 0.5) == {"0": 0, "1": 0, "2": 1, "3": 0}


def test_checkpoints_double_and_judge_only_the_latest_interval():
    contest = new_contest(2)
    for task in range(100):
        contest.note(0, success=task < 10 or task >= 40)
        contest.note(1, success=task >= 15)
    assert [(c.tasks, c.best, c.replaced) for c in contest.checkpoints] == [
        (10, 0, 1),
        (20, 1, 0),
        (40, 1, 0),
        (80, 1, None),
    ]


def test_one_database_has_no_checkpoints():
    contest = new_contest(0)
    assert not any(contest.note(0, True) for _ in range(50))
