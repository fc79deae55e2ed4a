"""Projects in a state worth looking at."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser import settled
from tests.harness import missing_command
from tests.pipeline.learner import sh

expect.set_options(timeout=30_000)


def visit(page, project, view="overview", **parts):
    page.goto("about:blank")
    page.goto(f"{project.stack.url}/#{urlencode({'project': project.name, 'view': view} | parts)}")
    return settled(page).locator("main")


def repeated(command="pytest", times=3):
    return [missing_command(f"{command}-{n}", command) for n in range(times)]


def held(project, *commands):
    """Rules that wait for review."""
    project = project.stack.project(project.name, review=True)
    project.publish(*(event for command in commands for event in repeated(command)))
    return project.rules()


def active(project, *commands):
    project.publish(*(event for command in commands or ["pytest"] for event in repeated(command)))
    return project.rules()


def with_fix(command="pytest", fix="bin/test"):
    """Three runs that make the mistake, and then get past it."""
    return [
        event
        for run in (f"{command}-{n}" for n in range(3))
        for event in (missing_command(run, command), sh(f"{fix} tests", "3 passed", episode=run))
    ]


def clean_runs(name, count):
    task, outcome = {"kind": "task", "goal": "Add a coupon"}, {"kind": "outcome", "success": False}
    return [each | {"episode": f"{name}-{n}"} for each in (task, outcome) for n in range(count)]


def many_causes(count):
    """Causes that are each seen once. Digits would be masked as something that varies."""
    names = [f"tool{a}{b}" for a in "ghijklmn" for b in "lmnopq"]
    return [missing_command(None, name) for name in names[:count]]


def reported(cause, episode=None, **fields):
    event = {"kind": "failure", "type": "ERROR", "cause": cause}
    return event | ({"episode": episode} if episode else {}) | fields


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def said(page):
    """The line that tells how a change went."""
    return page.get_by_role("status")
