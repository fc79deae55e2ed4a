"""Errors that one fix cures become one rule, through a real stack."""

from tests.pipeline.learner import sh, traceback, write

UNCONFIGURED = "web.Misconfigured: Requested setting DEBUG, but settings are not configured"
NOT_LOADED = "web.RegistryNotReady: Apps aren't loaded yet."
NO_TABLE = "web.OperationalError: no such table: book"
NO_OWNER = "RuntimeError: Model class Book doesn't declare an owner"


def runs(error, *added):
    for number in range(3):
        steps = [
            write("try.py", "import web\nfrom web import models"),
            sh("python try.py", traceback(error, "try.py", line=2), 1),
            write("try.py", "\n".join(["import web", *added, "from web import models"])),
            sh("python try.py"),
        ]
        yield from (step | {"episode": f"{error} {number}"} for step in steps)


def test_two_errors_with_one_fix_make_one_rule(project):
    project.publish(*runs(UNCONFIGURED, "settings.configure()", "web.setup()"))
    project.publish(*runs(NOT_LOADED, "web.setup()"))
    (rule,) = project.rules()
    assert rule["count"] == 6
    assert "web.setup()" in rule["text"]


def test_one_rewrite_that_mends_two_causes_does_not_join_them(project):
    project.publish(*runs(NO_TABLE, "owner = 'shop'", "web.create_tables()"))
    project.publish(*runs(NO_OWNER, "owner = 'shop'"))
    assert [rule["count"] for rule in project.rules()] == [3, 3]


def test_different_modules_are_one_cause_only_if_one_search_path_finds_them(project):
    for module in ("cart", "tax", "invoice", "yaml", "toml", "redis"):
        error = traceback(f"ModuleNotFoundError: No module named '{module}'")
        cure = (
            "PYTHONPATH=src" if module in ("cart", "tax", "invoice") else f"pip install {module};"
        )
        steps = [sh("python job.py", error, 1), sh(f"{cure} python job.py")]
        project.publish(*(step | {"episode": module} for step in steps))
    (rule,) = project.rules()
    assert rule["count"] == 3
    assert rule["text"].startswith("Use `PYTHONPATH=src python job.py`")
