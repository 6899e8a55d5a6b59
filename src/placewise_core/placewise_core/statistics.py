"""Figures that several evaluations report."""

import numpy as np
from scipy.special import stdtrit

BINS = 10


def calibration_error(confidence: np.ndarray, is_right: np.ndarray) -> float:
    """Expected calibration error, over bins of equal width."""
    bins = np.minimum(BINS * confidence, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(confidence))


def interval(samples: np.ndarray) -> float:
    """Half the width of the 95% confidence interval of the mean, by Student's t; NaN for one sample."""
    count = len(samples)
    return float(stdtrit(count - 1, 0.975) * np.std(samples, ddof=1) / count**0.5) if count > 1 else np.nan


def with_interval(samples: np.ndarray) -> str:
    mean = f"{np.mean(samples):.1f}"
    return f"{mean} ± {interval(samples):.1f}" if len(samples) > 1 else mean
