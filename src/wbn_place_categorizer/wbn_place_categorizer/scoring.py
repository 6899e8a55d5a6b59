"""Accuracy as the paper reports it: the mean over classes."""

import numpy as np


def confusion_matrix(labels: np.ndarray, predictions: np.ndarray, classes: int) -> np.ndarray:
    """Counts, with a row for each true class."""
    return np.bincount(labels * classes + predictions, minlength=classes**2).reshape(classes, classes)


def mean_class_accuracy(confusion: np.ndarray) -> float:
    """Over the classes that occur."""
    counts = confusion.sum(axis=1)
    return float(np.mean(confusion.diagonal()[counts > 0] / counts[counts > 0]))
