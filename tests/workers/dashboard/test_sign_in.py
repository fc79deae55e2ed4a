import pytest
from playwright.sync_api import expect

from tests.workers.dashboard.scenes import held


@pytest.fixture
def remote(page):
    """Behind a proxy, the service asks everybody for a token."""
    page.set_extra_http_headers({"X-Forwarded-For": "192.0.2.1"})
    return page


def sign_in(page, secret):
    page.get_by_label("Token").fill(secret)
    page.keyboard.press("Enter")


def token(project, scope):
    return project.json("tokens", "create", "--project", project.name, "--scope", scope)["token"]


def test_a_token_opens_its_own_project_with_the_buttons_of_its_scope(remote, project):
    held(project, "pytest")
    remote.goto(f"{project.stack.url}/#view=review")
    sign_in(remote, "not-a-token")
    expect(remote.get_by_role("alert")).to_contain_text("unknown or revoked")

    sign_in(remote, token(project, "read"))
    expect(remote.locator("main")).to_contain_text("pytest")
    expect(remote.get_by_role("option")).to_have_text([project.name])
    expect(remote.get_by_role("button", name="Approve")).to_have_count(0)
    assert remote.context.cookies() == []

    remote.get_by_role("button", name="Sign out").click()
    sign_in(remote, token(project, "admin"))
    remote.get_by_role("button", name="Approve").click()
    expect(remote.locator("main")).to_contain_text("Nothing is waiting")
