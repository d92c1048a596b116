"""Loading a model, and answering a batch of questions."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from udshape.errors import UdshapeError
from udshape.seeds import generator
from udshape.sources.answers import Questions
from udshape.sources.local_model.attention import OneTokenAttention
from udshape.sources.local_model.layers import Needed, reserved_cache, tune_for_cpu
from udshape.sources.local_model.sampling import Sampler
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
        self._model, self._needed = model.to(device), Needed()
        if device == "cpu":
            tune_for_cpu(self._model, self._needed)

    def answer(self, questions: Questions) -> list[tuple[str, Reply]]:
        settings, model, tokenizer = self._settings, self._model, self._tokenizer
        ids, prompts = zip(*questions, strict=True)
        batch = self._tokens_of(list(prompts))
        n_prompt_tokens = batch["input_ids"].shape[1]
        ends = torch.tensor(model.generation_config.eos_token_id or tokenizer.eos_token_id)
        self._needed.tokens = batch["attention_mask"].bool()

        def note_ended(so_far: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            ended = torch.isin(so_far[:, n_prompt_tokens:], ends.to(so_far.device))
            self._needed.tokens = ~ended.any(dim=1, keepdim=True)
            return scores

        streams = [generator(self._seed, "generation", prompt) for prompt in prompts]
        top_p = model.generation_config.top_p or 1.0
        sampler = Sampler(streams, settings.temperature, settings.top_k, top_p)
        with OneTokenAttention():
            tokens = model.generate(
                **batch,
                **reserved_cache(model, n_prompt_tokens + settings.max_new_tokens),
                max_new_tokens=settings.max_new_tokens,
                do_sample=False,
                num_beams=1,
                logits_processor=[note_ended, sampler],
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
