"""Who may use the app, and what the page can never make it read."""

import re

import pytest
from apps import OBJECTS
from helpers import RECIPES

ROUTES = {
    "GET /",
    "GET /style.css",
    "GET /script/main.js",
    "GET /components/dom.js",
    "GET /description",
    "GET /kept",
    "PUT /kept/0",
    "DELETE /kept/0",
    "POST /groups",
    "POST /choices",
    "POST /draft",
    "POST /sentences",
    "POST /answer",
    "POST /figure",
    "POST /lines",
    "POST /matches",
    "POST /kept",
    "POST /report",
}
FOREIGN = [
    {"Host": "example.org"},
    {"Host": "example.org:8000"},
    {"Host": "127.0.0.1.example.org:8000"},
    {"Host": "127.0.0.1:8001"},
    {"Host": "example.org:8000", "Origin": "http://example.org:8000"},
    {"Origin": "http://example.org"},
    {"Origin": "http://127.0.0.1:8001"},
    {"Origin": "https://127.0.0.1:8000"},
    {"Origin": "null"},
    {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
]


def test_the_routes_are_those_that_are_tested(app):
    samples = {"<name>": "dom.js", "<path:filename>": "main.js", "<int:number>": "0"}
    found = {
        f"{method} {re.sub('<.*>', lambda part: samples[part[0]], rule.rule)}"
        for rule in app.routes.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert found == ROUTES


@pytest.mark.parametrize("route", sorted(ROUTES))
def test_each_route_needs_the_token_and_its_own_host_and_origin(app, route):
    method, path = route.split()

    def status(**options):
        with app.open(path, method, json={}, **options) as response:
            assert not [name for name, _ in response.headers if name.startswith("Access-Control")]
            return response.status_code

    token = app.guard.token
    own = {"Origin": "http://127.0.0.1:8000", "Sec-Fetch-Site": "same-origin"}
    assert status(headers=own) in (200, 400)  # a blank question may be a mistake
    for wrong in ("", token[:-1], f"{token}x", token.swapcase(), "é", f"x/{token}"):
        assert status(token=wrong, headers=own) == 403
    for headers in FOREIGN:
        assert status(headers=headers) == 403, headers


def test_a_link_from_elsewhere_opens_the_page_but_no_form_can_post(app):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert app.open("/", headers=link).status_code == 200
    assert app.open("/report", "POST", headers=link).status_code == 403
    assert app.open("/", headers={"Host": "localhost:8000"}).status_code == 200


def test_the_browsers_ticket_leads_to_the_token_once(app):
    assert app.open("/", token=app.guard.ticket, headers=FOREIGN[0]).status_code == 403
    assert app.open("/", token=app.guard.ticket).location == f"/{app.guard.token}/"
    assert app.open("/", token=app.guard.ticket).status_code == 403


@pytest.mark.parametrize("path", ["/script/../routes.py", "/components/..%2Fpages.py"])
def test_only_scripts_are_served(app, path):
    assert app.open(path).status_code == 404


@pytest.mark.parametrize("route", ["/answer", "/lines", "/choices", "/matches", "/kept"])
def test_no_text_from_the_page_is_taken_for_a_file(app, route, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("mine.req", "passives"):
        (tmp_path / name).write_text(OBJECTS)
    names = ("mine.req", "passives", str(tmp_path / "mine.req"), "missing.req")
    refusals = [app.post(route, {"request": name}, 400) for name in names]
    assert all(each["field"] == "request" for each in refusals)
    assert len({each["message"] for each in refusals}) == 1  # nor is it told which files exist
    if route != "/choices":
        assert app.post(route, {"request": OBJECTS, "per": "mine.req"}, 400)["field"] == "per"
    for option in ("metadata", "features", "parser_model", "encoding", "model"):
        assert "unknown key" in app.post(route, {option: "mine.req"}, 400)["message"]
    refusal = app.post(route, {"request": OBJECTS, "corpora": [str(RECIPES)]}, 400)
    assert "unknown corpus" in refusal["message"]


def test_nor_is_the_name_of_a_profiles_row(app, tmp_path):
    (file := tmp_path / "mine.req").write_text(OBJECTS)
    app.post("/lines", {"kind": "profile"}, 400, where={"feature": str(file)})
    app.post("/lines", {"kind": "profile"}, 400, where={"feature": OBJECTS})


def test_a_body_that_is_too_large_or_no_question_is_refused(app):
    assert app.open("/answer", "POST", json={"title": "x" * 3_000_000}).status_code == 413
    assert app.open("/answer", "POST", data="{", content_type="application/json").status_code == 400
    assert app.open("/answer", "POST", json=[]).status_code == 400
    app.post("/answer", {"request": OBJECTS + " " * 30_000}, 400)
    app.post("/answer", {"request": 'pattern { X [form="\x1b"] }'}, 400)
