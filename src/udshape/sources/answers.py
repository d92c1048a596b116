"""Answers from language models: local, behind an API, or recorded."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from udshape.errors import UdshapeError, require
from udshape.formats.files import PathLike, open_text
from udshape.seeds import generator, seed_for
from udshape.sources.api import Api, request_for
from udshape.sources.replies import Reply
from udshape.sources.settings import TransformersModel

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


def transformers_answers(
    settings: TransformersModel, questions: Questions, *, seed: int, where: str, device: str = "cpu"
) -> Answers:
    """A chat model gets each question through its template; any other continues the question."""
    require("transformers", where)
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(settings.model, padding_side="left")
        model = AutoModelForCausalLM.from_pretrained(settings.model, use_safetensors=True).to(
            device
        )
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise UdshapeError(f"{where}.model: cannot load {settings.model!r}: {cause}") from None
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    end_tokens = torch.tensor(
        model.generation_config.eos_token_id or tokenizer.eos_token_id, device=device
    )

    for start in range(0, len(questions), settings.batch_size):
        ids, prompts = zip(*questions[start : start + settings.batch_size], strict=True)
        options = {"padding": True, "return_tensors": "pt"}
        if tokenizer.chat_template:
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            batch = tokenizer.apply_chat_template(
                chats, add_generation_prompt=True, return_dict=True, **options
            )
        else:
            batch = tokenizer(list(prompts), **options)
        torch.manual_seed(seed_for(seed, "generation", start))
        tokens = model.generate(
            **batch.to(device),
            **settings.model_dump(include={"max_new_tokens", "temperature", "top_k"}),
            do_sample=True,
            pad_token_id=tokenizer.pad_token_id,
        )[:, batch["input_ids"].shape[1] :]
        for id_, row in zip(ids, tokens, strict=True):
            reason = "stop" if torch.isin(row, end_tokens).any() else "length"
            yield id_, Reply(tokenizer.decode(row, skip_special_tokens=True), reason)
