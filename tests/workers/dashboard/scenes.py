"""Projects in a state worth looking at."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.browser import settled
from tests.harness import missing_command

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
