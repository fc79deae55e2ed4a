"""A page from a second local server tries the dashboard's service in the same browser."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import Error, expect

from tests.workers.service.dashboard.scenes import held, visit


class Blank(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><body>Another site")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def port():
    with ThreadingHTTPServer(("127.0.0.1", 0), Blank) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@pytest.fixture(params=["other.test", "127.0.0.1"])
def stranger(request, page, port):
    """A page of another host, or of another port on the service's own."""
    page.goto(f"http://{request.param}:{port}/")
    return page


def approval(project, base=None):
    [rule] = held(project, "pytest")
    query = f"project={project.name}&rule={rule['id']}"
    return f"{base or project.stack.url}/v1/operations/rules.approve?{query}"


def test_it_can_change_nothing(stranger, project):
    url = approval(project)
    stranger.evaluate(
        """async (url) => {
            for (const referrerPolicy of ["origin", "no-referrer"]) {
                await fetch(url, {method: "POST", mode: "no-cors", referrerPolicy}).catch(() => {});
            }
        }""",
        url,
    )
    with stranger.expect_navigation() as submitted:
        stranger.evaluate(
            """(action) => {
                const form = document.body.appendChild(document.createElement("form"));
                Object.assign(form, {action, method: "POST"}).submit();
            }""",
            url,
        )
    assert submitted.value.status == 403
    assert stranger.goto(url).status == 405
    assert project.rules()[0]["status"] == "held"

    visit(stranger, project)
    stranger.evaluate("(url) => fetch(url, {method: 'POST'})", url)
    assert project.rules()[0]["status"] == "active", "the same request works from the dashboard"


def test_it_can_read_nothing(stranger, project):
    load = """(src) => new Promise((done) => document.body.append(Object.assign(
        document.createElement("script"),
        {src, onload: () => done(true), onerror: () => done(false)}
    )))"""
    for path in (f"/v1/rules?project={project.name}", "/metrics", "/assets/route.js"):
        with pytest.raises(Error, match="Failed to fetch"):
            stranger.evaluate("(url) => fetch(url)", project.stack.url + path)
        assert not stranger.evaluate(load, project.stack.url + path)


def test_it_cannot_frame_the_dashboard(stranger, project):
    with stranger.expect_console_message(lambda message: "frame-ancestors" in message.text):
        stranger.set_content(f'<iframe src="{project.stack.url}/"></iframe>')
    assert stranger.frames[1].locator("#main").count() == 0


def test_a_name_of_its_own_for_the_service_gains_it_nothing(page, project):
    """After DNS rebinding, the other site and the service are one origin to the browser."""
    rebound = project.stack.url.replace("127.0.0.1", "rebound.test")
    url = approval(project, rebound)
    page.goto(f"{rebound}/#project={project.name}&view=review")
    expect(page.get_by_role("alert")).to_contain_text("only to localhost")
    status = "async ([url, method]) => (await fetch(url, {method})).status"
    assert page.evaluate(status, [url, "POST"]) == 403
    assert page.evaluate(status, [f"/v1/rules?project={project.name}", "GET"]) == 403
    assert project.rules()[0]["status"] == "held"


def test_the_page_cannot_turn_text_into_markup(page, project):
    main = visit(page, project)
    with pytest.raises(Error, match="TrustedHTML"):
        main.evaluate("(element) => { element.innerHTML = '<b>text</b>' }")
