"""The settings of a training run."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Recipe:
    network: str = "default"
    weights: str = ""  # pretrained; empty for the network's usual ones
    normalization: str = "wbn"
    latent_domains: int = 2
    steps: int = 600
    batch: int = 128
    optimizer: str = "adamw"
    learning_rate: float = 2e-3
    classifier_rate: float = 2e-3  # and that of the lateral branch's last layer
    weight_decay: float = 0.1
    drop_after: float | None = None  # the share of the steps before the rate falls tenfold; None for a cosine
    domain_loss: float = 0.3  # lambda of Eq. 5, for which the paper gives no value
    balance: bool = True  # draw every class equally often
    views: int = 2  # of each picture: itself, then as a robot might see it
    noise: float = 1.0  # on the features, in deviations; keeps a head from leaning on a few of them
    teacher: str = ""
    teacher_share: float = 0.7  # of each target
    imitation: float = 0.3  # weight of the squared distance to the teacher's logits
    validation_share: float = 0.1
    seed: int = 0

    def taught_by(self, teacher: str) -> "Recipe":
        """A teacher steadies training by itself, and has more to tell than labels have."""
        return replace(self, teacher=teacher, noise=min(self.noise, 0.3), steps=max(self.steps, 1500))

    @property
    def is_from_scratch(self) -> bool:
        return self.network in ("alexnet-scratch", "amosnet")


_FINE_TUNING = Recipe(
    normalization="wbn-star",
    steps=1000,
    batch=64,
    optimizer="sgd",
    learning_rate=1e-3,
    classifier_rate=1e-2,
    weight_decay=5e-4,
    drop_after=0.9,
    balance=False,
    views=1,
    noise=0.0,
)
_FROM_SCRATCH = replace(
    _FINE_TUNING,
    normalization="wbn",
    steps=120_000,
    batch=50,
    learning_rate=1e-2,
    weight_decay=5e-3,
    drop_after=0.5,
)
RECIPES = {
    "default": Recipe(),
    "alexnet": replace(_FINE_TUNING, network="alexnet", batch=256),
    "resnet10": replace(_FINE_TUNING, network="resnet10"),
    "resnet18": replace(_FINE_TUNING, network="resnet18"),
    "alexnet-scratch": replace(_FROM_SCRATCH, network="alexnet-scratch"),
    "amosnet": replace(_FROM_SCRATCH, network="amosnet"),
}
