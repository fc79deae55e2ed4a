import inspect

import pytest
import redis

from thrice.pipeline.stores.redis import client


@pytest.mark.parametrize(
    ("ours", "theirs"), [(client.Redis, redis.Redis), (client.Pipeline, redis.client.Pipeline)]
)
def test_each_declared_method_has_the_parameters_of_the_real_one(ours, theirs):
    methods = [name for name in vars(ours) if not name.startswith("_")]
    assert len(methods) > 30
    for name in methods:
        real = list(inspect.signature(getattr(theirs, name)).parameters)
        for at, each in enumerate(inspect.signature(getattr(ours, name)).parameters.values()):
            if each.kind is each.KEYWORD_ONLY:
                assert each.name in real, name
            elif each.kind is not each.VAR_POSITIONAL:
                assert each.name == real[at], name
