"""SigLIP as a teacher. Its zero-shot opinions of each view are model-labelled soft targets."""

import os
from functools import cache, cached_property
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from placewise_core.errors import PlacewiseError

PROMPTS = ("a photo of a {}.", "this is a picture of a {}.", "a corner of a {}.", "a {} seen from inside.")
WORDING = {"outdoor": "street or landscape outdoors"}


class Teacher:
    def __init__(self, name: str) -> None:
        """`name` is a SigLIP model on Hugging Face, or a folder."""
        self._name = name
        self.class_vectors = cache(self._class_vectors)

    @cached_property
    def _model(self) -> Any:
        return self._load("SiglipModel").requires_grad_(False)

    def image_encoder(self) -> nn.Module:
        return _ImageEncoder(self._model.vision_model)

    def _class_vectors(self, classes: tuple[str, ...]) -> Tensor:
        """Their products with a view's encoding are its logits."""
        texts = [p.format(WORDING.get(name, name.replace("_", " "))) for name in classes for p in PROMPTS]
        tokens = self._load("AutoTokenizer")(texts, padding="max_length", return_tensors="pt").input_ids
        encoded = self._model.text_model(tokens.to(self._model.text_model.head.weight.device)).pooler_output
        by_class = functional.normalize(encoded).view(len(classes), len(PROMPTS), -1).mean(dim=1)
        return functional.normalize(by_class).cpu() * self._model.logit_scale.exp().item()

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
