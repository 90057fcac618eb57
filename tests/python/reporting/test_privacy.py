"""The disclosure rule, against readers who subtract."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.linalg import null_space

from survhouse.reporting import flow, outcomes
from survhouse.reporting.baseline import Crosstab
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.features import measurements, trajectories
from survhouse.reporting.moments import moments_of
from survhouse.reporting.privacy import is_small, merged, spaced_counts, suppress
from survhouse.tensors.load import SPLITS, Split, Tensors


def cohort_of(durations, events, *, patients=None, split=None, x=None, mask=None, excluded=None):
    """A cohort in memory, with landmark 24, horizon 240 and one feature in one window."""
    n = len(events)
    split = np.zeros(n) if split is None else np.asarray(split)
    arrays = {
        "x": np.reshape(np.zeros(n) if x is None else x, (n, 1, 1)).astype("f4"),
        "mask": np.reshape(np.ones(n) if mask is None else mask, (n, 1, 1)).astype("f4"),
        "durations": np.asarray(durations, float),
        "events": np.asarray(events),
        "stay_ids": np.arange(n).astype(str),
        "patient_ids": np.asarray(range(n) if patients is None else patients).astype(str),
        "landmarks": np.full(n, 24),
        "origins": np.full(n, 24.0),
    }
    splits = {
        name: Split(groups={}, **{key: array[split == index] for key, array in arrays.items()})
        for index, name in enumerate(SPLITS)
    }
    manifest = {
        "settings": {"window_size_hours": 24},
        "features": [{"name": "flag", "kind": "dynamic", "unit": None, "mean": 0.0, "scale": 1.0}],
        "attrition": [
            {"landmark_hours": 24, "reason": r, "excluded": n} for r, n in (excluded or {}).items()
        ],
    }
    causes = {code: f"cause {code}" for code in range(1, max(1, *events) + 1)}
    return Cohort(Tensors(None, manifest, cuts=None, horizon=240.0, causes=causes, **splits))


def random_cohort(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([40, 150, 600]))
    events = rng.choice(4, n, p=rng.dirichlet(np.ones(4) / 2))
    durations = np.where((events == 0) & (rng.random(n) < 0.8), 240, 24.1 + rng.beta(1, 3, n) * 215)
    patients = rng.integers(0, n, n)
    return cohort_of(
        durations, events, patients=patients, split=rng.choice(3, n, p=[0.7, 0.2, 0.1])[patients]
    )


@pytest.mark.parametrize(
    ("counts", "hidden"),
    [
        ([50, 11, 0], [0, 0, 0]),
        ([50, 10, 20, 0], [0, 1, 1, 0]),
        ([50, 1, 1, 20], [0, 1, 1, 1]),  # 2 in two cells would be 1 and 1
        ([50, 6, 7, 20], [0, 1, 1, 0]),
    ],
)
def test_small_parts_of_a_known_total(counts, hidden):
    counts = np.array(counts)
    assert suppress(counts, np.ones((1, len(counts))), is_small(counts)).tolist() == hidden


def test_a_cell_that_only_several_sums_together_give_away():
    counts = np.full((4, 4), 50)
    counts[:2, :2] = counts[2:, 2:] = counts[1, 2] = 7  # each line hides enough, yet [1, 2] joins two blocks
    sums = np.r_[np.kron(np.eye(4), np.ones(4)), np.tile(np.eye(4), 4)]
    hidden = suppress(counts.ravel(), sums, is_small(counts.ravel()))
    assert hidden.sum() == 10
    assert np.abs(null_space(sums[:, hidden])).max(axis=1).min() > 1e-9


@pytest.mark.parametrize("seed", range(25))
def test_no_small_cell_of_the_baseline_is_shown_or_can_be_solved(seed):
    cohort, rng = random_cohort(seed), np.random.default_rng(seed)
    crosstab = Crosstab(cohort)
    level = rng.choice(4, len(cohort.events), p=rng.dirichlet(np.ones(4)))
    hidden = np.array(crosstab.levels([level == each for each in range(4)])) == "*"
    true = np.array([[(g.rows & (level == each)).sum() for g in crosstab.groups] for each in range(4)])
    assert not is_small(crosstab.stays).any()
    assert not is_small(true[~hidden]).any()

    cell, n_splits = np.eye(true.size).reshape(*true.shape, -1), len(cohort.splits)
    known = [*cell.sum(axis=0), *cell[~hidden]]
    for row in cell:
        known += [row[0] - row[1 : 1 + n_splits].sum(axis=0), row[0] - row[1 + n_splits :].sum(axis=0)]
    freedom = np.abs(null_space(np.array(known))).sum(axis=1)
    assert (freedom[is_small(true).ravel()] > 1e-9).all()
    assert not is_small((true * hidden).sum(axis=0)).any()


@pytest.mark.parametrize("seed", range(25))
def test_every_step_and_what_is_left_undrawn_holds_11_patients(seed):
    cohort = random_cohort(seed)
    undrawn = np.ones(len(cohort.events), bool)
    for steps in outcomes.steps_of(cohort):
        code = steps.index + 1 if steps.index < len(cohort.tensors.causes) else 0
        own = (cohort.events == code) & (cohort.durations < 240)
        for (start, end), stays in zip(pairwise(steps.edges), steps.stays, strict=True):
            rows = own & (cohort.durations > start) & (cohort.durations <= end)
            assert rows.sum() == stays
            assert len(set(cohort.patients[rows])) >= 11
            undrawn &= ~rows
        assert (steps.edges % 4 == 0).all(), "an edge is someone's own time"
    assert not is_small(undrawn.sum())


def test_many_stays_of_a_few_patients_are_still_few():
    events = np.repeat([1, 0], 100)
    patients = np.r_[np.arange(100) % 10, 100 + np.arange(100)]
    cohort = cohort_of(np.where(events, np.linspace(25, 200, 200), 240), events, patients=patients)
    assert outcomes.steps_of(cohort) == []
    assert [group.name for group in cohort.outcomes] == ["Cause 1 or no event seen"]
    assert isinstance(
        trajectories(cohort_of([240] * 200, [0] * 200, patients=patients, mask=events), [0]), str
    )


def test_numbers_at_risk_never_split_a_step():
    durations = [30] * 20 + [60] * 3 + [80] * 20 + [240] * 105
    cohort = cohort_of(durations, [1] * 43 + [0] * 105)
    rows = outcomes.survival_curve(cohort, outcomes.steps_of(cohort)).rows
    at_risk = [row[2] for row in rows if row[0] == "At risk"]
    assert at_risk == ["148", "128", "≈120", *["≈100"] * 6, "105"]
    assert spaced_counts([100, 97, 80, 80, 4, 0], [True] * 6) == ["100", "≈100", "80", "80", "*", "0"]


def test_the_last_few_join_the_step_before():
    sizes = np.array([4, 7, 11, 0, 12, 3])
    assert merged(range(7), lambda a, b: sizes[a:b].sum() >= 11) == [0, 2, 3, 6]
    assert merged(range(7), lambda a, b: sizes[a:b].sum() >= 99) == []


@pytest.mark.parametrize(("ones", "is_shown"), [(0, True), (3, False), (11, True), (95, False)])
def test_the_mean_of_a_flag_and_a_share_observed_are_counts(ones, is_shown):
    flag = np.arange(100) < ones
    cohort = cohort_of([240] * 100, [0] * 100, x=flag)
    mean, _ = moments_of(cohort, [cohort.everyone], [0]).mean_and_sd()
    assert np.isfinite(mean).item() == is_shown
    cohort = cohort_of([240] * 100, [0] * 100, mask=flag)
    chart = measurements(cohort, moments_of(cohort, [cohort.everyone], [0])[0], ["flag"])
    assert chart.rows == [["flag", ones if is_shown else "*"]]
    assert f"about {is_shown * ones / 100:.1f} of 1" in chart.note


@pytest.mark.parametrize(
    ("excluded", "shown"),
    [
        ({"a": 20, "b": 30}, ["150", "50", "20", "30"]),
        ({"a": 3, "b": 30, "c": 40}, ["173", "73", "*", "*", "40"]),
        ({"a": 3}, ["*", "*", "*"]),
    ],
)
def test_flow_diagram(excluded, shown):
    chart = flow.flow_diagram(cohort_of([240] * 100, [0] * 100, split=[0] * 95 + [2] * 5, excluded=excluded))
    assert [row[1] for row in chart.rows[:-2]] == shown
    assert chart.rows[-2:] == [("Cohort at 24 h", "100", "100"), ("Training or test", "100", "100")]
