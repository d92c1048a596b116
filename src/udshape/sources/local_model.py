"""A language model of the transformers library, run on this machine."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from udshape.errors import UdshapeError
from udshape.seeds import seed_for
from udshape.sources.answers import Questions
from udshape.sources.replies import Reply
from udshape.sources.source_settings import TransformersModel


class LocalModel:
    """A chat model gets each question through its template; any other continues the question."""

    def __init__(
        self, settings: TransformersModel, *, seed: int, where: str, device: str = "cpu"
    ) -> None:
        self._settings, self._seed, self._device = settings, seed, device
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(settings.model, padding_side="left")
            model = AutoModelForCausalLM.from_pretrained(settings.model, use_safetensors=True)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise UdshapeError(f"{where}.model: cannot load {settings.model!r}: {cause}") from None
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._model = model.to(device)

    def answer(self, questions: Questions) -> list[tuple[str, Reply]]:
        settings, model, tokenizer = self._settings, self._model, self._tokenizer
        ids, prompts = zip(*questions, strict=True)
        batch = self._tokens_of(list(prompts))
        n_prompt_tokens = batch["input_ids"].shape[1]
        ends = torch.tensor(model.generation_config.eos_token_id or tokenizer.eos_token_id)
        torch.manual_seed(seed_for(self._seed, "generation", *prompts))
        tokens = model.generate(
            **batch,
            max_new_tokens=settings.max_new_tokens,
            do_sample=True,
            temperature=settings.temperature,
            top_k=settings.top_k,
            pad_token_id=tokenizer.pad_token_id,
        )[:, n_prompt_tokens:].cpu()
        texts = tokenizer.batch_decode(tokens, skip_special_tokens=True)
        reasons = ["stop" if torch.isin(row, ends).any() else "length" for row in tokens]
        return list(zip(ids, map(Reply, texts, reasons), strict=True))

    def _tokens_of(self, prompts: list[str]) -> dict[str, torch.Tensor]:
        options = {"padding": True, "return_tensors": "pt"}
        if self._tokenizer.chat_template:
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            batch = self._tokenizer.apply_chat_template(
                chats, add_generation_prompt=True, return_dict=True, **options
            )
        else:
            batch = self._tokenizer(prompts, **options)
        return dict(batch.to(self._device))
