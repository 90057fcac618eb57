"""Resamples of whole patients or hospitals, as the counts that a `Sample` takes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

FEWEST_EVENTS = 10  # resamples of fewer only repeat them, and so give an interval that is far too narrow
_CELLS, _FEWEST, _MOST = 8_000_000, 50, 250  # how many resamples are held at once


def bootstrap_counts(clusters: ArrayLike, resamples: int = 1000, seed: int = 0) -> Iterator[np.ndarray]:
    """Yield counts (N, some resamples), until there have been `resamples`. `clusters` labels the rows.

    Each resample draws as many clusters as there are, with replacement. The order of the rows has no effect.
    """
    labels, cluster = np.unique(clusters, return_inverse=True)
    random, size = np.random.default_rng(seed), len(labels)
    width = min(max(_CELLS // len(cluster), _FEWEST), _MOST)
    for start in range(0, resamples, width):
        counts = np.empty((min(width, resamples - start), size), np.float32)
        for resample in counts:
            resample[:] = np.bincount(random.integers(size, size=size), minlength=size)
        yield np.ascontiguousarray(counts.T).take(cluster, axis=0)
