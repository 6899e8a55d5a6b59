"""Scores a room network's judgements. Accuracy is as the paper reports it: the mean over classes."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from placewise_core.statistics import calibration_error
from wbn_place_categorizer.data.pictures import RoomImages

TEMPERATURES = (1.0, 5.0)  # validation shows the training buildings, so it may only add doubt


@dataclass(frozen=True)
class Judgements:
    """A row for each picture of `data`."""

    data: RoomImages
    logits: np.ndarray  # a column for each of its classes
    domain_weights: np.ndarray
    unfamiliarity: np.ndarray

    @property
    def is_familiar(self) -> np.ndarray:
        return self.data.labels < len(self.data.classes)

    def confusion(self) -> np.ndarray:
        """Counts, with a row for each true class."""
        count = len(self.data.classes)
        cells = self.data.labels * count + self.logits.argmax(axis=1)
        return np.bincount(cells[self.is_familiar], minlength=count**2).reshape(count, count)

    def accuracy(self) -> float:
        """Over the classes that occur."""
        confusion = self.confusion()
        counts = confusion.sum(axis=1)
        return float(np.mean(confusion.diagonal()[counts > 0] / counts[counts > 0]))

    def calibration_error(self) -> float:
        confidence, is_right = (
            softmax(self.logits, axis=1).max(axis=1),
            self.logits.argmax(axis=1) == self.data.labels,
        )
        return calibration_error(confidence[self.is_familiar], is_right[self.is_familiar])


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    def surprise(temperature: float) -> float:
        return -float(log_softmax(logits / temperature, axis=1)[np.arange(len(labels)), labels].mean())

    return float(minimize_scalar(surprise, bounds=TEMPERATURES).x)
