"""Measure a cohort again in each batch of resamples, on several cores."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from survhouse.evaluation.cohorts import LandmarkRows
from survhouse.evaluation.measures import measure
from survhouse.evaluation.options import Options
from survhouse.evaluation.values import Values
from survhouse.metrics import Sample, bootstrap_counts

_THREADS = min(os.cpu_count() or 1, 4)  # each holds a batch in memory


def resample(cohort: LandmarkRows, clusters: np.ndarray, options: Options) -> Iterator[Values]:
    """Every model, subgroup and landmark sees the same draws of patients, so differences are paired."""
    once, title = cohort.outcomes, f"Resampling, landmark {cohort.landmark:g} h"
    samples = (
        Sample(once.durations, once.events, counts[cohort.rows], once.censoring)
        for counts in bootstrap_counts(clusters, options.resamples, options.seed)
    )
    with (
        tqdm(total=options.resamples, desc=title, leave=False, disable=None) as progress,
        threadpool_limits(1, "blas"),
        ThreadPoolExecutor(_THREADS) as pool,
    ):
        while batches := list(islice(samples, _THREADS)):
            yield from pool.map(lambda batch: measure(cohort, batch, options.threshold), batches)
            progress.update(sum(batch.counts.shape[1] for batch in batches))
