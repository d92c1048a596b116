"""Questions for language models, and answers that come from an API or are recorded."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from udshape.errors import UdshapeError
from udshape.formats.files import PathLike, open_text
from udshape.seeds import generator
from udshape.sources.api import Api, request_for
from udshape.sources.replies import Reply

# The answer's id, and the answer. Answers are made as they are taken, and no sooner.
Answers = Iterator[tuple[str, Reply]]
Questions = Sequence[tuple[str, str]]


def squad_questions(path: PathLike, seed: int) -> Questions:
    """Ids and distinct questions, shuffled so that the first ones span the topics."""
    try:
        with open_text(path) as file:
            articles = json.loads(file.read().lstrip("\ufeff"))["data"]
        asked = (q for a in articles for paragraph in a["paragraphs"] for q in paragraph["qas"])
        ids = {question["question"].strip(): str(question["id"]) for question in asked}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UdshapeError(f"{path} is not in SQuAD's JSON format ({error})") from None
    questions = [(id_, question) for question, id_ in ids.items() if question]
    return [questions[i] for i in generator(seed, "questions").permutation(len(questions))]


def recorded_answers(path: PathLike, seed: int) -> Answers:
    """JSON Lines with `answer`, and perhaps `id` and `finish_reason`; shuffled."""
    answers = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if not (line := line.lstrip("\ufeff").strip()):
                continue
            try:
                record = json.loads(line)
                text = record["answer"] or ""
                if not isinstance(text, str):
                    raise TypeError
            except (ValueError, KeyError, TypeError):
                raise UdshapeError(
                    f'{path}, line {number}: expected one JSON object with the text "answer"'
                ) from None
            reason = record.get("finish_reason") or "stop"
            reply = Reply(text, reason, refused=reason == "content_filter")
            answers.append((str(record.get("id", number)), reply))
    return (answers[i] for i in generator(seed, "answers").permutation(len(answers)))


def api_answers(api: Api, questions: Questions) -> Answers:
    """In rounds of `concurrency` questions, so that little is bought beyond what is taken."""
    size = api.endpoint.concurrency
    for start in range(0, len(questions), size):
        ids, prompts = zip(*questions[start : start + size], strict=True)
        requests = list(map(partial(request_for, api.endpoint), prompts))
        yield from zip(ids, api.map(api.ask, requests), strict=True)
