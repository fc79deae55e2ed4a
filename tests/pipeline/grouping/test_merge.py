import random

import pytest

from tests.pipeline.grouping.wordings import CORRECTIONS, REPORTS
from thrice.pipeline.embedder import Embedder
from thrice.pipeline.grouping.counting import new_pattern
from thrice.pipeline.grouping.merge import blocking_keys, meaning, merge_reason
from thrice.pipeline.model.ids import digest
from thrice.pipeline.model.record import Record


@pytest.fixture(scope="module")
def kin():
    similarity = Embedder().similarity

    def kin(a, b):
        cosine = similarity(meaning(a), meaning(b))
        why = merge_reason(a, b, cosine, similarity)
        assert bool(why) == bool(merge_reason(b, a, cosine, similarity))
        return why

    return kin


def pattern(cause, source="report", **fields):
    said = {"type": "CORRECTION", "lesson": cause} if source in ("user", "customer") else {}
    ids = dict.fromkeys(("id", "event", "run", "fingerprint"), digest(cause, source))
    common = {"project": "shop", "time": 0, "type": "ERROR", "title": cause}
    return new_pattern(Record(**common | ids | said | fields, cause=cause, source=source))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("causes", "source"), [(REPORTS, "report"), (CORRECTIONS, "user")])
def test_wordings_of_one_cause_gather_and_neighbours_stay_apart(kin, causes, source, seed):
    cause_of = {text: index for index, wordings in enumerate(causes) for text in wordings}
    patterns = []
    for text in random.Random(seed).sample(list(cause_of), len(cause_of)):
        new = pattern(text, source)
        if older := next((older for older in patterns if kin(older, new)), None):
            older.variants += new.variants
        else:
            patterns.append(new)
    for found in patterns:
        wordings = [variant.first.cause for variant in found.variants]
        assert len({cause_of[text] for text in wordings}) == 1, wordings
    merges, possible = len(cause_of) - len(patterns), len(cause_of) - len(causes)
    assert merges >= 0.75 * possible


@pytest.mark.parametrize(
    "cause",
    [
        "bash: line 1: pytest: command not found",
        "zsh: command not found: pytest",
        "sh: 1: pytest: not found",
        "'pytest' is not recognized as an internal or external command",
        "ModuleNotFoundError: No module named 'pytest'",
    ],
)
def test_a_missing_program_is_one_cause_however_it_was_run(kin, cause):
    a, b = pattern("/usr/bin/python: No module named pytest", "tool"), pattern(cause, "tool")
    assert kin(a, b) == "pytest is missing in both"
    assert set(blocking_keys(a)) & set(blocking_keys(b))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("No module named pytest", "No module named pytest_cov"),
        ("No module named 'shop.cart'", "No module named 'shop.tax'"),
        ("Unknown column 'name' in 'field list'", "Unknown column 'age' in 'field list'"),
        ("HTTP 401 from /v1/orders", "HTTP 403 from /v1/orders"),
        ("storage quota is used up", "compute quota is used up"),
        ("cannot convert 'str' to 'int'", "cannot convert 'int' to 'str'"),
    ],
)
def test_errors_about_different_things_stay_apart(kin, a, b):
    assert kin(pattern(a, "tool"), pattern(b, "tool")) is None


def test_errors_with_one_fix_are_kin(kin):
    a = pattern("ConfigError: the application is not configured", "tool")
    b = pattern("RegistryError: plugins are not loaded yet", "tool")
    assert kin(a, b) is None
    a.fix, a.fix_terms = "app.configure", ["app.configure", "app.setup"]
    b.fix, b.fix_terms = "app.setup", ["app.setup"]
    assert "same fix" in kin(a, b)
    assert set(blocking_keys(a)) & set(blocking_keys(b))
    a.first.subject, b.first.subject = "numpy", "pandas"
    assert kin(a, b) is None


def test_a_particular_lesson_joins_related_reports_and_a_general_one_does_not(kin):
    causes = "Docker daemon was not running", "Forgot to start Docker before building the image"
    assert kin(*(pattern(c, lesson="Check `docker info` first") for c in causes))
    assert not kin(*(pattern(c, lesson="Check the documentation carefully") for c in causes))


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("데이터베이스 연결 설정이 없음", "데이터베이스 백업 설정이 없음"),
        ("配置文件不存在", "日志文件不存在"),
        ("Die Datei wurde nicht gelesen", "Die Datei wurde nicht vor dem Schreiben gesichert"),
    ],
)
def test_the_model_is_not_believed_about_other_languages(a, b):
    assert merge_reason(pattern(a), pattern(b), 0.99, lambda *_: 0.99) is None


def test_one_subject_with_two_lessons_is_two_causes(kin):
    a = pattern("Assumed cron runs in the local timezone", lesson="Remember that cron is in UTC")
    assert not kin(a, pattern("The cron job was disabled", lesson="Enable the cron job"))


def test_korean_particles_do_not_split_a_cause(kin):
    assert kin(pattern("데이터베이스 설정이 없음"), pattern("데이터베이스의 설정 없음"))


def test_customers_work_and_splits_are_never_merged_in(kin):
    rule = pattern("Use pnpm, not npm.", "user")
    other = "Don't use npm, use pnpm."
    assert kin(rule, pattern(other, "user"))
    assert not kin(rule, pattern(other, "customer"))
    assert not kin(rule, pattern(other, "user", category="work"))
    rule.apart = [pattern(other, "user").id]
    assert not kin(rule, pattern(other, "user"))
