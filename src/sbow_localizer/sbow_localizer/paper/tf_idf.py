"""A classic inverted file: the cosine between bags of terms, weighted by tf-idf."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse


@dataclass(frozen=True)
class TfIdfIndex:
    """A sparse matrix with a row for each term."""

    weights: np.ndarray
    documents: np.ndarray
    starts: np.ndarray
    count: int

    @classmethod
    def build(cls, documents: Sequence[np.ndarray], terms: int) -> TfIdfIndex:
        owners = np.repeat(np.arange(len(documents)), [len(document) for document in documents])
        matrix = sparse.csr_array(
            (np.ones(len(owners)), (np.concatenate(documents), owners)), (terms, len(documents))
        )
        lengths = np.diff(matrix.indptr)
        weights = matrix.data * np.repeat(_rarity(lengths, len(documents)), lengths)
        weights /= np.sqrt(np.bincount(matrix.indices, weights**2))[matrix.indices]
        return cls(weights.astype(np.float32), matrix.indices, matrix.indptr, len(documents))

    def search(self, query: np.ndarray) -> np.ndarray:
        terms, repeats = np.unique(query, return_counts=True)
        postings = sparse.csr_array(
            (self.weights, self.documents, self.starts), (len(self.starts) - 1, self.count)
        )[terms]
        weights = repeats * _rarity(np.diff(postings.indptr), self.count)
        return postings.T @ weights / (np.linalg.norm(weights) + 1e-9)


def _rarity(documents_with_term: np.ndarray, documents: int) -> np.ndarray:
    return np.log((documents + 1) / np.maximum(documents_with_term, 1))
