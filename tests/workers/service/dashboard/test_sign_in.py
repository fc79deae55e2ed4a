import pytest
from playwright.sync_api import expect

from tests.workers.service.dashboard.scenes import active, button, held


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


def test_a_token_that_cannot_show_the_page_says_why(remote, project):
    remote.goto(f"{project.stack.url}/#project=another")
    sign_in(remote, token(project, "publish"))
    expect(remote.get_by_role("alert")).to_contain_text("can only publish")
    sign_in(remote, token(project, "read"))
    expect(remote.locator("main")).to_contain_text(f"for project {project.name}, not for another")
    remote.get_by_role("link", name=project.name).click()
    expect(remote.locator("main")).to_contain_text("Start here")


def test_signing_out_clears_the_screen_and_the_drafts_even_offline(remote, project):
    [rule] = active(project)
    remote.goto(f"{project.stack.url}/#view=rule&id={rule['id']}")
    sign_in(remote, token(project, "admin"))
    button(remote, "Edit").click()
    remote.context.set_offline(True)
    button(remote, "Sign out").click()
    expect(remote.get_by_role("alert")).to_contain_text("does not answer")
    expect(remote.get_by_label("Token")).to_be_visible()
    assert "pytest" not in remote.content() and project.name not in remote.content()
    assert remote.evaluate("sessionStorage.length") == 0
