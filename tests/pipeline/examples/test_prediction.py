import numpy as np
import pytest

from thrice.pipeline.examples.prediction import Predictor


def around(random, centre, count):
    points = centre + random.normal(0, 0.1, (count, len(centre)))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("rates", [(0.9, 0.2), (1.0, 0.0), (0.7, 0.7)])
def test_the_chance_is_near_the_success_rate_of_like_goals(seed, rates):
    random, centres = np.random.default_rng(seed), np.eye(32)[:2]
    vectors = np.vstack([around(random, centre, 200) for centre in centres])
    outcomes = [index < 200 * rate for rate in rates for index in range(200)]
    predictor = Predictor(vectors, outcomes)
    for centre, rate in zip(centres, rates, strict=True):
        chances = [predictor.chance(vector) for vector in around(random, centre, 50)]
        assert np.mean(chances) == pytest.approx(rate, abs=0.08)


def test_one_goal_tried_again_and_again_gets_its_success_rate():
    goal = [1.0, 0.0]
    predictor = Predictor([goal] * 100, [index < 30 for index in range(100)])
    assert predictor.chance(goal) == pytest.approx(0.3, abs=0.01)
