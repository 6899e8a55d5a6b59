"""SigLIP as a teacher. Its zero-shot opinions of each view are model-labelled soft targets."""

import os
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from placewise_core.errors import PlacewiseError

PROMPTS = ("a photo of a {}.", "this is a picture of a {}.", "a corner of a {}.", "a {} seen from inside.")
# No one phrase describes these classes, so a view scores by the best of several.
VARIETIES = {
    "outdoor": (
        "street",
        "park",
        "courtyard",
        "plaza",
        "footpath outdoors",
        "building facade",
        "parking lot",
        "campus",
    )
}


class Teacher:
    def __init__(self, name: str) -> None:
        """`name` is a SigLIP model on Hugging Face, or a folder."""
        self._name = name
        self._vector = cache(self._text_vector)

    @cached_property
    def _model(self) -> Any:
        return self._load("SiglipModel").requires_grad_(False)

    @cached_property
    def _tokenizer(self) -> Any:
        return self._load("AutoTokenizer")

    def image_encoder(self) -> nn.Module:
        return _ImageEncoder(self._model.vision_model)

    def logits(self, encoded: np.ndarray, classes: Sequence[str]) -> np.ndarray:
        """From the image encoder's rows, a column for each class."""
        varieties = (VARIETIES.get(name, [name.replace("_", " ")]) for name in classes)
        return np.column_stack(
            [np.max([encoded @ self._vector(kind) for kind in kinds], axis=0) for kinds in varieties]
        )

    def _text_vector(self, kind: str) -> np.ndarray:
        texts, text_model = [prompt.format(kind) for prompt in PROMPTS], self._model.text_model
        tokens = self._tokenizer(texts, padding="max_length", return_tensors="pt").input_ids
        encoded = functional.normalize(text_model(tokens).pooler_output).mean(dim=0)
        return (functional.normalize(encoded, dim=0) * self._model.logit_scale.exp()).numpy()

    def _load(self, kind: str) -> Any:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            return getattr(transformers, kind).from_pretrained(self._name)
        except OSError as error:
            raise PlacewiseError(f"{self._name}: is no folder, and cannot be downloaded") from error


class _ImageEncoder(nn.Module):
    def __init__(self, vision_model: Any) -> None:
        super().__init__()
        self.vision_model = vision_model

    def forward(self, images: Tensor) -> Tensor:
        square = functional.interpolate(images, [self.vision_model.config.image_size] * 2, mode="bilinear")
        return functional.normalize(self.vision_model(2 * square - 1).pooler_output)
