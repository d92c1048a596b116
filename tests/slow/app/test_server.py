"""The real server, with no browser."""

import json
import os
import shlex
import socket
import subprocess
import sys
import time

import psutil
import pytest
import requests
from apps import COSTLY, GENRES, OBJECTS, SUBJECTS, rows_of, running, write_corpus, write_long
from helpers import RECIPES, STORIES, run
from reports import data_of

# None of these may be run or expanded, and the first looks like a flag.
FILE = "-a b'c $(touch x) `touch y`;\"é.conllu"
QUESTIONS = {
    "quoted": {
        "request": 'pattern { V -[obj]-> O } % $HOME\'s\nwithout { O [form="\\"`touch z`\\\\"] }',
        "whether": 'O [lemma="it\'s"|water]|[upos=PRON]',
        "by": "genre",
        "against": GENRES[1],
        "where": ["sent_id!=-7$"],
    },
    "adjusted": {"request": "nouns", "per": "sentences", "trend": "year", "control": ["room"]},
    "merged": {
        "request": SUBJECTS,
        "key": "S.upos, V.Tense",
        "by": "genre",
        "merge": ["-x=news", "y=*"],
        "documents": "none",
    },
    "variation": {
        "kind": "variation",
        "request": OBJECTS,
        "whether": "O -[det]-> *",
        "predictors": "plural=O [Number=Plur], room",
        "group": "V.lemma",
    },
    "collocations": {"kind": "collocations", "request": OBJECTS, "key": "V.lemma, O.lemma"},
    "sketch": {"kind": "sketch", "lemma": "the", "by": "room"},
    "profile": {"kind": "profile", "by": "room"},
}


def post(server, route, question, status=200, **options):
    with requests.Session() as session:
        session.trust_env = False
        response = session.post(server.address + route, json={"question": question}, **options)
    assert response.status_code == status, response.text
    return response


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secret-folder")
    write_corpus(folder / FILE)
    rooms = "".join(f"d{n},{'AB'[n // 2 % 2]}\n" for n in range(24))
    (folder / "my rooms.csv").write_text(f"id,room\n{rooms}")
    return folder


@pytest.fixture(scope="module")
def server(folder):
    before = sorted(folder.iterdir())
    with running("--metadata", folder / "my rooms.csv", "--", FILE, cwd=folder) as server:
        yield server
    assert sorted(folder.iterdir()) == before


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_command_and_the_python_line_give_the_pages_figures(server, folder, name):
    found = post(server, "answer", QUESTIONS[name]).json()
    assert len(rows_of(table := found["tables"][0]["csv"])) > 0
    define = f'udshape() {{ {shlex.quote(sys.executable)} -m udshape "$@"; }}\n'
    which = "differences" if name == "profile" else None
    command = f"{define}{found['command']} --csv" + (f" --table {which}" if which else "")
    done = subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True, text=True)
    assert done.stdout == table, done.stderr

    program = (
        f"import json, udshape\nresult = {found['python']}\n"
        f"print(json.dumps([''.join(result.as_file('.csv', {which!r})), result.methods]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=folder)
    assert json.loads(printed) == [table, found["methods"]]


def test_every_example_is_answered_with_a_figure(server):
    with requests.Session() as session:
        session.trust_env = False
        examples = session.get(f"{server.address}description").json()["examples"]
    assert len(examples) >= 8
    for example in examples:
        assert post(server, "answer", example["question"]).json()["conclusion"], example
        assert "<svg" in post(server, "figure", example["question"]).json()["wide"]["svg"]


def test_a_saved_report_has_no_folder_token_or_private_comment(server, tmp_path):
    for name in ("quoted", "variation", "sketch", "profile"):
        post(server, "kept", QUESTIONS[name])
    (page := tmp_path / "page.html").write_bytes(post(server, "report", {}).content)
    answers = data_of(page)["answers"]
    assert len(answers) == 4 and all(each["examples"]["lines"] for each in answers)
    assert all(each["figure"] and "my rooms.csv" in each["command"] for each in answers)
    for secret in ("secret-folder", "@example.org", server.address.split("/")[3]):
        assert secret not in json.dumps(answers) + page.read_text()


def test_it_listens_on_loopback_alone_and_its_guard_is_in_place(server):
    connections = psutil.Process(server.process.pid).net_connections()
    listening = {tuple(each.laddr) for each in connections if each.status == "LISTEN"}
    assert listening == {("127.0.0.1", server.port)}
    post(server, "answer", {"request": OBJECTS})
    post(server, "answer", {"request": OBJECTS}, 403, headers={"Host": "example.org"})
    post(server, "answer", {"request": OBJECTS}, 403, headers={"Origin": "http://example.org"})
    post(server._replace(address=f"http://127.0.0.1:{server.port}/"), "answer", {}, 403)


def test_a_costly_question_is_stopped_and_the_next_one_works(tmp_path):
    with running(write_long(tmp_path / "long.conllu"), STORIES, "--time-limit", 2) as server:
        refusal = post(server, "answer", COSTLY, 400).json()
        assert "stopped after 2 seconds" in refusal["message"]
        cheap = {"request": OBJECTS, "corpora": ["stories"]}
        [row] = rows_of(post(server, "answer", cheap).json()["tables"][0]["csv"])
        assert float(row["count"]) == 34


def test_the_work_ends_when_its_asker_leaves(tmp_path):
    with running(write_long(tmp_path / "long.conllu"), "--time-limit", 600) as server:
        with pytest.raises(requests.Timeout):
            post(server, "answer", COSTLY, timeout=1)
        post(server, "answer", {"request": "pattern { X [form=w1] }"})
        process = psutil.Process(server.process.pid)
        used = process.cpu_times().user
        time.sleep(0.5)
        assert process.cpu_times().user - used < 0.1


def test_the_browser_is_not_started_with_the_token(tmp_path):
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    browser.chmod(0o755)
    environment = os.environ | {"BROWSER": str(browser)}
    with running(STORIES, RECIPES, "--against", "recipes", browser=True, env=environment) as server:
        for _ in range(300):
            if (tmp_path / "opened").exists() and (given := (tmp_path / "opened").read_text()):
                break
            time.sleep(0.1)
        assert given.startswith(f"http://127.0.0.1:{server.port}/")
        assert server.address not in given
        with requests.Session() as session:
            session.trust_env = False
            assert session.get(given.strip()).url == server.address
            assert session.get(given.strip()).status_code == 403
            description = session.get(f"{server.address}description").json()
        assert description["start"] == {"against": "recipes"}


def test_a_port_in_use_and_a_wrong_option_are_plain_errors():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run("serve", STORIES, "--no-browser", "--port", port, check=False, timeout=120)
    assert done.stderr.startswith(f"Error: Port {port} cannot be used")
    done = run("serve", STORIES, "--no-browser", "--by", "genre", check=False, timeout=120)
    assert "No sentence has the key 'genre'" in done.stderr and not done.stdout
