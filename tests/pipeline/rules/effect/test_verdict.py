import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.pipeline.rules.effect.fleets import crossing, effect_of, periods_of, verdicts
from thrice.pipeline.rules.effect.chance import chance_of_drop, interval
from thrice.pipeline.rules.effect.timeline import Timeline, slices

THREE_IN_TEN = [0, 0, 1, 0, 0, 1, 0, 0, 0, 1]


@st.composite
def counts(draw):
    episodes = draw(st.integers(1, 3000))
    return draw(st.integers(0, episodes)), episodes


@given(counts(), counts())
def test_the_test_agrees_with_scipy(before, after):
    table = [[hits, episodes - hits] for hits, episodes in (before, after)]
    expected = stats.fisher_exact(table, alternative="greater").pvalue
    assert chance_of_drop(*before, *after) == pytest.approx(expected, abs=1e-8)


@given(counts())
def test_the_interval_agrees_with_scipy(count):
    expected = stats.binomtest(*count).proportion_ci(method="wilson")
    assert interval(*count) == pytest.approx(tuple(expected), abs=1e-4)


def test_obeyed_rules_are_called_working():
    assert verdicts(1, 500, share=0.2, obedience=1).count("working") >= 0.9 * 500


@pytest.mark.parametrize("share", [0.01, 0.05, 0.2, 0.6])
def test_ignored_rules_are_not(share):
    assert verdicts(2, 500, share, obedience=0).count("working") <= 0.05 * 500


def test_a_common_mistake_that_goes_on_has_no_effect():
    assert verdicts(3, 500, share=0.2, obedience=0).count("no effect") >= 0.95 * 500


def test_rare_mistakes_that_crossed_by_luck_are_not_called_working():
    """Of many rare mistakes, only those with an unlucky run become rules at all."""
    histories = np.random.default_rng(4).random((4000, 400)) < 0.004
    found = [effect_of(hits, at).verdict for hits in histories if (at := crossing(hits))]
    assert len(found) > 500
    assert found.count("working") <= 0.05 * len(found)


def test_three_hits_in_a_row_do_not_make_the_usual_share_look_good():
    assert effect_of([1, 1, 1] + [1, 0, 0, 0, 0] * 40, 2).verdict == "no effect"


def test_the_figures_of_a_working_rule():
    effect = effect_of(THREE_IN_TEN + [0] * 90, 9, served=7)
    assert (effect.verdict, effect.served, effect.prevented) == ("working", 7, 20)
    assert (effect.before.hits, effect.before.episodes, effect.before.share) == (3, 10, 0.3)
    assert effect.after.low == 0 < effect.after.high < effect.before.low
    assert "3 of 10 episodes before the rule and in 0 of 90 since" in effect.summary


def test_a_few_clean_episodes_prove_nothing():
    assert effect_of([1, 1, 1] + [0] * 29, 2).verdict == "too early"


def test_running_episodes_are_not_clean_yet():
    hits = THREE_IN_TEN + [0] * 300
    effect = effect_of(hits, 9, running=range(210, 310))
    assert (effect.verdict, effect.after.episodes, effect.running) == ("too early", 200, 100)
    assert effect_of(hits, 9, running=[309]).verdict == "working"


def test_a_running_episode_that_has_made_the_mistake_counts():
    effect = effect_of([*THREE_IN_TEN, 1, 0], 9, running=[10, 11])
    assert (effect.after.hits, effect.after.episodes, effect.running) == (1, 1, 1)


def test_repeats_that_name_no_episode_count_against_a_rule():
    assert effect_of(THREE_IN_TEN + [0] * 200, 9, loose=40).verdict == "too early"


def test_a_rule_that_reached_no_agent_gets_no_credit():
    hits = THREE_IN_TEN + [0] * 200
    assert effect_of(hits, 9, in_file=False).verdict == "too early"
    assert effect_of(hits, 9, in_file=False, served=1).verdict == "working"


def test_a_small_drift_over_very_many_episodes_is_no_effect():
    hits = ([1] * 20 + [0] * 80) * 300 + ([1] * 18 + [0] * 82) * 300
    assert effect_of(hits, 29_999).verdict == "no effect"


def test_the_time_before_a_mistake_became_possible_is_left_out():
    effect = effect_of([0] * 50_000 + THREE_IN_TEN + [0] * 1000, 50_009)
    assert (effect.verdict, effect.before.episodes) == ("working", 108)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=300), st.integers(-1, 99))
def test_a_plot_holds_each_decided_episode_once(episodes, promoted):
    hits = [hit for hit, _ in episodes]
    running = [n for n, (_, runs) in enumerate(episodes) if runs]
    found = slices(periods_of(hits, promoted, running))
    after = [hit for hit, runs in episodes[promoted + 1 :] if hit or not runs]
    for side, flags in ((False, hits[: promoted + 1]), (True, after)):
        for part in (part for part in found if part.after == side):
            assert part.hits == sum(flags[: part.episodes])
            flags = flags[part.episodes :]
        assert not flags


def test_episodes_are_placed_by_when_they_began_not_by_when_they_arrived():
    timeline = Timeline(np.array([7, 8, 9]), np.array([30.0, 10.0, 20.0]), np.zeros(3, bool))
    periods = timeline.divide([7, 9, 9, 12], promoted=25)
    assert (periods.before.episodes, list(periods.before.hits)) == (2, [1])
    assert (periods.after.episodes, list(periods.after.hits)) == (1, [0])
