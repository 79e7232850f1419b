"""The login page, and another site's page in the same browser."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.daemon.rig import encoded
from tests.web.access.door import PASSWORD, add_person

# What a page can try without a preflight's leave, and with one. It gives what it could read or load.
TRIES = """async (api) => {
  const got = [];
  const attempt = (what, promise) => promise.then(() => got.push(what), () => {});
  const add = (tag, properties) => document.body.append(Object.assign(document.createElement(tag), properties));
  const load = (tag, src) => new Promise((onload, onerror) => add(tag, { onload, onerror, src }));
  const send = (path, options) => fetch(`${api}api/${path}`, { method: "POST", credentials: "include", ...options });
  await attempt("results", fetch(`${api}api/results`, { credentials: "include" }));
  await attempt("metrics", fetch(`${api}metrics`, { credentials: "include" }));
  await attempt("picture", load("img", `${api}api/results/1/picture`));
  await attempt("script", load("script", `${api}static/shared/numbers.js`));
  await attempt("json", send("samples", { headers: { "Content-Type": "application/json" }, body: '{"name": "x"}' }));
  await attempt("untyped", send("samples", { mode: "no-cors", body: new Blob(['{"name": "x"}']) }));
  await attempt("upload", send("uploads?name=x.png", { mode: "no-cors", referrerPolicy: "no-referrer", body: "x" }));
  await attempt("logout", send("logout", { mode: "no-cors" }));
  await load("iframe", api);
  return got;
}"""


class OtherSite(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<body>Another site</body>")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def other_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), OtherSite) as server:
        Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def log_in(page, name="Ada", password=PASSWORD):
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


@pytest.mark.parametrize("with_accounts", [False, True])
def test_another_sites_page_can_neither_read_nor_change_but_may_link(browser, rig, other_site, with_accounts):
    rig.upload("a.png", encoded(2))
    with browser.new_context() as context:
        page = context.new_page()
        if with_accounts:
            rig.api.headers.update(add_person(rig.station.folder))
            page.goto(f"{rig.url}login?next={other_site}")
            log_in(page)
            page.wait_for_url(rig.url)
        page.goto(other_site)
        assert page.evaluate(TRIES, rig.url) == []
        assert not page.frames[1].url.startswith(rig.url)

        form = f'<form method="post" enctype="text/plain" action="{rig.url}api/uploads?name=x.png"><button>Go</button>'
        page.set_content(form)
        page.get_by_role("button").click()
        expect(page.locator("body")).to_contain_text("other sites are refused")
        assert (rig.get("/results")["total"], rig.get("/samples")["total"]) == (1, 0)

        page.goto(other_site)
        page.set_content(f'<a href="{rig.url}history">History</a>')
        page.get_by_role("link").click()
        expect(page.locator("#person")).to_have_text("Ada" if with_accounts else "Your name")
        blocked = "url => fetch(url, { mode: 'no-cors' }).then(() => false, () => true)"
        assert page.evaluate(blocked, other_site)


def test_a_person_logs_in_signs_and_logs_out(rig, visit):
    sample = rig.sample("A", 3)["id"]
    name = 'Ada "<b>'
    rig.api.headers.update(add_person(rig.station.folder, name))
    page = visit(f"samples/{sample}")
    log_in(page, name, "not the password")
    expect(page.get_by_role("alert")).to_have_text("The name or the password is wrong.")
    log_in(page, name)
    expect(page.locator("#person")).to_have_text(name)

    page.get_by_role("button", name="Sign").first.click()
    expect(page.get_by_label("Your name")).to_have_value(name)
    expect(page.get_by_label("Your name")).not_to_be_editable()
    page.get_by_role("dialog").get_by_role("button", name="Sign").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert rig.get(f"/samples/{sample}")["signed_by"] == name

    page.context.clear_cookies()
    page.wait_for_url("**/login?next=*")
    log_in(page, name)
    page.wait_for_url(f"{rig.url}samples/{sample}")
    page.get_by_role("button", name=name).click()
    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("Password")).to_be_visible()
    assert page.evaluate("fetch('/api/status').then((answer) => answer.status)") == 401
