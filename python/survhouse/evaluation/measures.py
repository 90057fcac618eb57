"""Every value of the output, for one cohort and one batch of resamples."""

from itertools import product

import numpy as np

from survhouse import metrics
from survhouse.evaluation.cohorts import ANY_CAUSE, LandmarkRows, Order
from survhouse.evaluation.values import Key, Values
from survhouse.metrics import Sample, UndefinedMetric
from survhouse.metrics.dependence import ClaytonSample
from survhouse.metrics.probability import skill
from survhouse.metrics.ranking import Concordance
from survhouse.metrics.saturation import is_saturated, require_order, require_order_at_events
from survhouse.metrics.timing import METHODS

THRESHOLDS = tuple(percent / 100 for percent in (1, 2, 3, 5, 10, 15, 20, 25, *range(30, 100, 10)))
KENDALL_TAUS = (0.0, 0.25, 0.5, 0.75)
_CONCORDANCES = ("c_harrell", "c_uno", "c_competing")
_PLOTTED = np.arange(9, 100, 10)  # the steps of the grid at which scores over time are given


def measure(cohort: LandmarkRows, outcomes: Sample, threshold: float) -> Values:
    values = Values()
    for model in cohort.curves:
        for cause in cohort.causes:
            _over_span(values, cohort, outcomes, model, cause)
            for index in range(len(cohort.times)):
                _at_time(values, cohort, outcomes, model, cause, index, threshold)
            _over_time(values, cohort, outcomes, model, cause)
        _all_causes(values, cohort, outcomes, model)
    _dependence(values, cohort, outcomes)
    for (column, group), rows in cohort.subgroups.items():
        _subgroup(
            values, cohort, outcomes, rows, Key("subgroups").plus(column=column, group=group, rows=len(rows))
        )
    return values


def _over_span(values: Values, cohort: LandmarkRows, outcomes: Sample, model: str, cause: int) -> None:
    key, cif, grid = Key("metrics", model, cause), cohort.curves[model], cohort.grid
    curves = cif[:, cause - 1]
    _brier_and_gain(values, key, cohort, outcomes, curves, cause)
    values.put(key.each("ibll"), metrics.integrated_log_loss, outcomes, curves, grid, cause)
    values.put(key.each(*_CONCORDANCES), _concordances, outcomes, cohort.orders[model], slice(None), cause)
    values.put(key.each("c_antolini"), _antolini, outcomes, curves, grid, cause)
    marginal = outcomes, curves, grid, cause, cohort.origin
    values.put(key.each("aj_calibration"), metrics.aalen_johansen_calibration, *marginal)
    reached, survival = cohort.at_exit[model][:, cause - 1], 1 - cohort.at_exit[model].sum(axis=1)
    distribution = outcomes, reached, curves[:, -1], survival, cause
    values.put(key.each("d_calibration_competing"), metrics.competing_d_calibration, *distribution)


def _at_time(
    values: Values,
    cohort: LandmarkRows,
    outcomes: Sample,
    model: str,
    cause: int,
    index: int,
    threshold: float,
) -> None:
    time, risk = cohort.times[index], cohort.risks[model][:, cause - 1, index]
    key = Key("metrics", model, cause, time=time)
    values.put(key.each("brier"), metrics.brier_score, outcomes, risk[:, None], [time], cause)
    values.put(key.each("auc"), _auc, outcomes, risk, time, cause)
    for name, function in {
        "ici": metrics.integrated_calibration_index,
        "calibration_slope": metrics.calibration_slope,
        "calibration_intercept": metrics.calibration_intercept,
    }.items():
        values.put(key.each(name), function, outcomes, risk, time, cause)

    bin_of, is_case = metrics.risk_bins(risk), (outcomes.events == cause) & (outcomes.durations <= time)
    bins = [
        Key("calibration", model, cause, "observed_risk", time).plus(
            bin=each + 1,
            rows=int(size),
            events=int(is_case[bin_of == each].sum()),
            predicted=risk[bin_of == each].mean(),
        )
        for each, size in enumerate(np.bincount(bin_of))
    ]
    tests = key.each("ece", "one_calibration", "one_calibration_p")
    values.put(tests + bins, _binned_calibration, outcomes, risk, time, cause)

    thresholds, curve = sorted({*THRESHOLDS, threshold}), key._replace(table="decision_curves")
    for name, treated in {"net_benefit": risk, "net_benefit_treat_all": np.ones(len(risk))}.items():
        points = {each: curve._replace(metric=name).plus(threshold=each) for each in thresholds}
        values.put(list(points.values()), metrics.net_benefit, outcomes, treated, time, thresholds, cause)
        values.put(key.each(name), values.get, points[threshold])


def _over_time(values: Values, cohort: LandmarkRows, outcomes: Sample, model: str, cause: int) -> None:
    steps = _PLOTTED[cohort.grid[_PLOTTED] <= outcomes.followed_until]
    times, risks = cohort.grid[steps], cohort.curves[model][:, cause - 1, steps]
    keys = [Key("over_time", model, cause, "brier", time) for time in times.tolist()]
    if keys:
        values.put(keys, metrics.brier_score, outcomes, risks, times, cause)
    for key, risk in zip(keys, risks.T, strict=True):
        values.put(key.each("auc"), _auc, outcomes, risk, key.time, cause)


def _all_causes(values: Values, cohort: LandmarkRows, outcomes: Sample, model: str) -> None:
    key = Key("metrics", model, 1 if len(cohort.causes) == 1 else ANY_CAUSE)
    curves = cohort.curves[model], cohort.grid, cohort.origin
    values.put(key.each("nll"), metrics.negative_log_likelihood, outcomes, *curves)
    statistic, p_value, histogram = metrics.d_calibration(outcomes, 1 - cohort.at_exit[model].sum(axis=1))
    bars = [
        Key("d_calibration", model, key.cause, "share").plus(bin=each + 1) for each in range(len(histogram))
    ]
    values.by_key |= zip(
        key.each("d_calibration", "d_calibration_p") + bars, (statistic, p_value, *histogram), strict=True
    )
    predicted = metrics.restricted_mean(*curves)
    for method in METHODS:
        values.put(
            key.each(f"mae_{method}", f"rmse_{method}"), _time_error, cohort, outcomes, predicted, method
        )


def _dependence(values: Values, cohort: LandmarkRows, outcomes: Sample) -> None:
    for kendall_tau in KENDALL_TAUS:
        # With no one censored before the horizon, no assumption about censoring can move a score.
        unchanged = not cohort.censored_early or (kendall_tau == 0 and outcomes.censoring is None)
        reweighted = None if unchanged else ClaytonSample(outcomes, kendall_tau)
        for (model, cif), cause in product(cohort.curves.items(), cohort.causes):
            key = Key("dependence", model, cause, "ibs").plus(kendall_tau=kendall_tau)
            if reweighted is None:
                values.put([key], values.get, Key("metrics", model, cause, "ibs"))
            else:
                values.put(
                    [key], metrics.integrated_brier_score, reweighted, cif[:, cause - 1], cohort.grid, cause
                )


def _subgroup(values: Values, cohort: LandmarkRows, everyone: Sample, rows: np.ndarray, group: Key) -> None:
    outcomes = everyone.take(rows)
    for model, cause in product(cohort.curves, cohort.causes):
        key = group._replace(model=model, cause=cause).plus(events=int((outcomes.events == cause).sum()))
        curves = cohort.curves[model][rows, cause - 1]
        _brier_and_gain(values, key, cohort, outcomes, curves, cause)
        values.put(key.each(*_CONCORDANCES), _concordances, outcomes, cohort.orders[model], rows, cause)
        for time, risk in zip(cohort.times, cohort.risks[model][rows, cause - 1].T, strict=True):
            values.put(key._replace(time=time).each("auc"), _auc, outcomes, risk, time, cause)


def _brier_and_gain(
    values: Values, key: Key, cohort: LandmarkRows, outcomes: Sample, curves: np.ndarray, cause: int
) -> None:
    def baseline_score() -> np.ndarray:
        curve = metrics.aalen_johansen(_train(cohort), cohort.grid, cause)[cause - 1]
        return metrics.integrated_brier_score(
            outcomes, np.broadcast_to(curve, curves.shape), cohort.grid, cause
        )

    # All models share the baseline's score, which no file shows.
    ibs, baseline = key._replace(metric="ibs"), key._replace(table="baseline", model=None)
    values.put([ibs], metrics.integrated_brier_score, outcomes, curves, cohort.grid, cause)
    if baseline not in values.by_key:
        values.put([baseline], baseline_score)
    values.put(key.each("gain"), lambda: skill(values.get(ibs), values.get(baseline)))


def _concordances(
    outcomes: Sample, order: Order, rows: np.ndarray | slice, cause: int
) -> tuple[np.ndarray, ...]:
    saturated = order.saturated[rows, cause - 1]
    require_order(saturated[outcomes.events == cause], saturated)
    pairs = Concordance(outcomes, order.time_lost[rows, cause - 1], cause)
    return pairs.harrell(), pairs.uno(), pairs.competing()


def _antolini(outcomes: Sample, curves: np.ndarray, times: np.ndarray, cause: int) -> np.ndarray:
    require_order_at_events(outcomes, curves, times, cause)
    return metrics.antolini_concordance(outcomes, curves, times, cause)


def _auc(outcomes: Sample, risk: np.ndarray, time: float, cause: int) -> np.ndarray:
    cases, saturated = outcomes.require_cases(cause, time), is_saturated(risk)
    require_order(saturated[cases], saturated[~cases])
    return metrics.auc(outcomes, risk, time, cause)


def _binned_calibration(
    outcomes: Sample, risk: np.ndarray, time: float, cause: int
) -> tuple[np.ndarray, ...]:
    result = metrics.one_calibration(outcomes, risk, time, cause)
    return result.ece, result.statistic, result.p_value, *result.observed


def _time_error(
    cohort: LandmarkRows, outcomes: Sample, predicted: np.ndarray, method: str
) -> tuple[np.ndarray, ...]:
    train = _train(cohort) if cohort.censored_early and method in ("margin", "pseudo") else None
    return metrics.time_error(outcomes, predicted, cohort.grid[-1], method, train)


def _train(cohort: LandmarkRows) -> tuple[np.ndarray, np.ndarray]:
    if not len(cohort.train[0]):
        raise UndefinedMetric("the export has no training row at this landmark")
    return cohort.train
