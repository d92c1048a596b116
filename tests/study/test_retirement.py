import json

import pytest
from chat_server import chat_server, failure

from udshape import UdshapeError
from udshape.sources.api import request_for
from udshape.sources.replies import Reply, ReplyStore
from udshape.study.parser_corpora import make_from_answers
from udshape.study.plan import Plan
from udshape.study.retirement import check_models

pytest.importorskip("openai")
SHUTDOWNS = {"past": "2020-01-31", "soon": "2999-01-01", "never": None}


@pytest.fixture
def plan(tmp_path):
    def checked(url, **models):
        generator = {"kind": "openai", "base_url": url, "paid": True}
        config = {"results_dir": str(tmp_path), "cache_dir": str(tmp_path), "reference": "A"}
        config |= {"allow_paid": True, "max_requests": 9, "corpora": ["A"]}
        config["models"] = [{"name": "common", "train_on": ["A"]}]
        config["extra_corpora"] = [
            {"name": name, "kind": "generated", "generator": generator | {"model": model}}
            for name, model in models.items()
        ]
        check_models(Plan(config).config)
        return Plan(config)

    return checked


def test_retired_models_are_switched_off_before_anything_is_bought(plan):
    with chat_server(models=SHUTDOWNS) as (url, asked):
        found = plan(url, Past="past", Soon="soon", Never="never", Gone="gone")
        assert (found.corpora, asked) == (["A", "Soon", "Never"], [])
        assert found.off["Past"].startswith("off (retired): past was retired on 2020-01-31")
        assert plan(url, Past="never").off == {}


def test_a_server_that_cannot_say_retires_nothing(plan):
    with chat_server() as (url, _):
        assert plan(url, X="gone").off == {}
    assert plan(url, X="gone").off == {}


def test_stored_replies_keep_a_retired_model_on_until_they_run_out(plan, tmp_path, udpipe_model):
    qas = [{"id": n, "question": f"Why {n}?"} for n in range(3)]
    (tmp_path / "q.json").write_text(json.dumps({"data": [{"paragraphs": [{"qas": qas}]}]}))
    with chat_server(then=failure(404, "model_not_found"), models=SHUTDOWNS) as (url, _):
        endpoint = plan(url, Old="never").config.entries["Old"].endpoint
        request = request_for(endpoint.model_copy(update={"model": "past"}), "Why 0?")
        ReplyStore(tmp_path / "replies").put(request, Reply("The dog slept."))
        found = plan(url, Old="past")
        files = tmp_path / "q.json", udpipe_model, tmp_path / "Old.parquet"
        with pytest.raises(UdshapeError, match="goes on without it"):
            make_from_answers(found.entry("Old"), *files, found.config)
        assert plan(url, Old="past").corpora == ["A"]
