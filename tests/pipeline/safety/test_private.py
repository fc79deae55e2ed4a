import base64
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.producers.redact.test_forms import CERTAIN, key
from tests.test_regular_expressions import within
from thrice.pipeline.safety.private import shown
from thrice.producers.redact import MARK

SHA256 = key(64, "0123456789abcdef")


@pytest.mark.parametrize(
    "letters",
    [
        string.ascii_letters + string.digits,
        string.ascii_lowercase + string.digits,
        string.ascii_uppercase + string.digits,
        string.ascii_letters,
        "0123456789abcdef",
    ],
)
def test_a_long_random_value_goes_with_no_name_beside_it(letters):
    results = {shown(f"Run `shop open {key(32, letters, seed)}`.") for seed in range(30)}
    assert results == {f"Run `shop open {MARK}`."}


def test_base64_goes_with_its_slashes_and_padding():
    values = (base64.b64encode(random.Random(seed).randbytes(32)).decode() for seed in range(30))
    results = [shown(f"use {value} here").replace("/", "").replace("+", "") for value in values]
    assert set(results) == {f"use {MARK} here"}


@pytest.mark.parametrize(
    "text",
    [
        "git revert 3ea751c087f32b16e039a2233dd6eefecef325d5 3ea751c 3ea751c087f3",
        "git@example.com:shop/cart.git @shop/cart@2.0.0-rc.1",
        "/srv/jobs/123e4567-e89b-42d3-a456-426614174000/out.json",
        f"shop@sha256:{SHA256}\n{SHA256}  shop.tar\n.cache/{SHA256}/lock",
        "TestGetOrCreateSessionID_InvalidUUID XMLHttpRequestEventTarget getElementsByTagNameNS",
        "numpy-2.1.0-cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64.whl",
        "x86_64-unknown-linux-gnu TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 20260102T030405Z",
        "src/components/checkout/PaymentMethodSelector2.test.tsx internationalization",
    ],
)
def test_hashes_names_and_paths_stay(text):
    assert shown(text) == text


@given(st.lists(st.sampled_from([*CERTAIN, key(), SHA256, "a@example.com"]), max_size=4))
def test_a_second_look_changes_nothing(pieces):
    once = shown("\n".join(pieces).replace("§", "swordfish"))
    assert shown(once) == once


@pytest.mark.parametrize(
    "unit",
    [
        *("password: |\n", "secrets:\n", '"value": "key1", ', "kind: Secret\ndata:\n", 'echo "'),
        *("://hook/", "password,a\n", "phone 1", "a@a.", "1111 ", "DE11", "aB3-", "<password>"),
    ],
)
def test_time_grows_no_faster_than_the_text(unit):
    """Any step that was quadratic would take minutes."""
    with within(10):
        assert shown(unit * (100_000 // len(unit)) + "\n\nto a@example.com").endswith("[EMAIL]")
