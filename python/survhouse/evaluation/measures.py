"""Every value of the output, for one cohort and one batch of resamples."""

from itertools import product

import numpy as np

from survhouse import metrics
from survhouse.evaluation.cohorts import Cohort
from survhouse.evaluation.sheet import Cell, Sheet
from survhouse.metrics import Sample, UndefinedMetric
from survhouse.metrics.dependence import ClaytonSample
from survhouse.metrics.probability import skill
from survhouse.metrics.ranking import Concordance
from survhouse.metrics.timing import METHODS

ANY_CAUSE = 0  # the `cause` of a metric that covers several causes at once
THRESHOLDS = tuple(percent / 100 for percent in (1, 2, 3, 5, 10, 15, 20, 25, *range(30, 100, 10)))
KENDALL_TAUS = (0.0, 0.25, 0.5, 0.75)
_PLOTTED = np.arange(9, 100, 10)  # the steps of the grid at which scores over time are given


def measure(cohort: Cohort, outcomes: Sample, threshold: float) -> Sheet:
    sheet = Sheet()
    for model in cohort.curves:
        for cause in cohort.causes:
            _over_span(sheet, cohort, outcomes, model, cause)
            for index in range(len(cohort.times)):
                _at_time(sheet, cohort, outcomes, model, cause, index, threshold)
            _over_time(sheet, cohort, outcomes, model, cause)
        _all_causes(sheet, cohort, outcomes, model)
    _dependence(sheet, cohort, outcomes)
    for (column, group), rows in cohort.subgroups.items():
        _subgroup(
            sheet, cohort, outcomes, rows, Cell("subgroups").plus(column=column, group=group, rows=len(rows))
        )
    return sheet


def _over_span(sheet: Sheet, cohort: Cohort, outcomes: Sample, model: str, cause: int) -> None:
    cell, cif, grid = Cell("metrics", model, cause), cohort.curves[model], cohort.grid
    curves = cif[:, cause - 1]
    _brier_and_gain(sheet, cell, cohort, outcomes, curves, cause)
    sheet.put(cell.each("ibll"), metrics.integrated_log_loss, outcomes, curves, grid, cause)
    sheet.put(cell.each("c_harrell", "c_uno", "c_competing"), _concordances, outcomes, curves[:, -1], cause)
    sheet.put(cell.each("c_antolini"), metrics.antolini_concordance, outcomes, curves, grid, cause)
    marginal = outcomes, curves, grid, cause, cohort.origin
    sheet.put(cell.each("aj_calibration"), metrics.aalen_johansen_calibration, *marginal)
    reached, survival = cohort.at_exit[model][:, cause - 1], 1 - cohort.at_exit[model].sum(axis=1)
    distribution = outcomes, reached, curves[:, -1], survival, cause
    sheet.put(cell.each("d_calibration_competing"), metrics.competing_d_calibration, *distribution)


def _at_time(
    sheet: Sheet, cohort: Cohort, outcomes: Sample, model: str, cause: int, index: int, threshold: float
) -> None:
    time, risk = cohort.times[index], cohort.risks[model][:, cause - 1, index]
    cell = Cell("metrics", model, cause, time=time)
    sheet.put(cell.each("brier"), metrics.brier_score, outcomes, risk[:, None], [time], cause)
    for name, function in {
        "auc": metrics.auc,
        "ici": metrics.integrated_calibration_index,
        "calibration_slope": metrics.calibration_slope,
        "calibration_intercept": metrics.calibration_intercept,
    }.items():
        sheet.put(cell.each(name), function, outcomes, risk, time, cause)

    bin_of, is_case = metrics.risk_bins(risk), (outcomes.events == cause) & (outcomes.durations <= time)
    bins = [
        Cell("calibration", model, cause, "observed_risk", time).plus(
            bin=each + 1,
            rows=int(size),
            events=int(is_case[bin_of == each].sum()),
            predicted=risk[bin_of == each].mean(),
        )
        for each, size in enumerate(np.bincount(bin_of))
    ]
    tests = cell.each("ece", "one_calibration", "one_calibration_p")
    sheet.put(tests + bins, _binned_calibration, outcomes, risk, time, cause)

    thresholds, curve = sorted({*THRESHOLDS, threshold}), cell._replace(table="decision_curves")
    for name, treated in {"net_benefit": risk, "net_benefit_treat_all": np.ones(len(risk))}.items():
        points = {each: curve._replace(metric=name).plus(threshold=each) for each in thresholds}
        sheet.put(list(points.values()), metrics.net_benefit, outcomes, treated, time, thresholds, cause)
        sheet.put(cell.each(name), sheet.get, points[threshold])


def _over_time(sheet: Sheet, cohort: Cohort, outcomes: Sample, model: str, cause: int) -> None:
    steps = _PLOTTED[cohort.grid[_PLOTTED] <= outcomes.followed_until]
    times, risks = cohort.grid[steps], cohort.curves[model][:, cause - 1, steps]
    cells = [Cell("over_time", model, cause, "brier", time) for time in times.tolist()]
    if cells:
        sheet.put(cells, metrics.brier_score, outcomes, risks, times, cause)
    for cell, risk in zip(cells, risks.T, strict=True):
        sheet.put(cell.each("auc"), metrics.auc, outcomes, risk, cell.time, cause)


def _all_causes(sheet: Sheet, cohort: Cohort, outcomes: Sample, model: str) -> None:
    cell = Cell("metrics", model, 1 if len(cohort.causes) == 1 else ANY_CAUSE)
    curves = cohort.curves[model], cohort.grid, cohort.origin
    sheet.put(cell.each("nll"), metrics.negative_log_likelihood, outcomes, *curves)
    statistic, p_value, histogram = metrics.d_calibration(outcomes, 1 - cohort.at_exit[model].sum(axis=1))
    bars = [
        Cell("d_calibration", model, cell.cause, "share").plus(bin=each + 1) for each in range(len(histogram))
    ]
    sheet.values |= zip(
        cell.each("d_calibration", "d_calibration_p") + bars, (statistic, p_value, *histogram), strict=True
    )
    predicted = metrics.restricted_mean(*curves)
    for method in METHODS:
        sheet.put(
            cell.each(f"mae_{method}", f"rmse_{method}"), _time_error, cohort, outcomes, predicted, method
        )


def _dependence(sheet: Sheet, cohort: Cohort, outcomes: Sample) -> None:
    for kendall_tau in KENDALL_TAUS:
        # With no one censored before the horizon, no assumption about censoring can move a score.
        unchanged = not cohort.censored_early or (kendall_tau == 0 and outcomes.censoring is None)
        reweighted = None if unchanged else ClaytonSample(outcomes, kendall_tau)
        for (model, cif), cause in product(cohort.curves.items(), cohort.causes):
            cell = Cell("dependence", model, cause, "ibs").plus(kendall_tau=kendall_tau)
            if reweighted is None:
                sheet.put([cell], sheet.get, Cell("metrics", model, cause, "ibs"))
            else:
                sheet.put(
                    [cell], metrics.integrated_brier_score, reweighted, cif[:, cause - 1], cohort.grid, cause
                )


def _subgroup(sheet: Sheet, cohort: Cohort, everyone: Sample, rows: np.ndarray, group: Cell) -> None:
    outcomes = everyone.take(rows)
    for model, cause in product(cohort.curves, cohort.causes):
        cell = group._replace(model=model, cause=cause).plus(events=int((outcomes.events == cause).sum()))
        curves = cohort.curves[model][rows, cause - 1]
        _brier_and_gain(sheet, cell, cohort, outcomes, curves, cause)
        sheet.put(
            cell.each("c_harrell", "c_uno", "c_competing"), _concordances, outcomes, curves[:, -1], cause
        )
        for time, risk in zip(cohort.times, cohort.risks[model][rows, cause - 1].T, strict=True):
            sheet.put(cell._replace(time=time).each("auc"), metrics.auc, outcomes, risk, time, cause)


def _brier_and_gain(
    sheet: Sheet, cell: Cell, cohort: Cohort, outcomes: Sample, curves: np.ndarray, cause: int
) -> None:
    def baseline_score() -> np.ndarray:
        curve = metrics.aalen_johansen(_train(cohort), cohort.grid, cause)[cause - 1]
        return metrics.integrated_brier_score(
            outcomes, np.broadcast_to(curve, curves.shape), cohort.grid, cause
        )

    # All models share the baseline's score, which no file shows.
    ibs, baseline = cell._replace(metric="ibs"), cell._replace(table="baseline", model=None)
    sheet.put([ibs], metrics.integrated_brier_score, outcomes, curves, cohort.grid, cause)
    if baseline not in sheet.values:
        sheet.put([baseline], baseline_score)
    sheet.put(cell.each("gain"), lambda: skill(sheet.get(ibs), sheet.get(baseline)))


def _concordances(outcomes: Sample, risk: np.ndarray, cause: int) -> tuple[np.ndarray, ...]:
    pairs = Concordance(outcomes, risk, cause)
    return pairs.harrell(), pairs.uno(), pairs.competing()


def _binned_calibration(
    outcomes: Sample, risk: np.ndarray, time: float, cause: int
) -> tuple[np.ndarray, ...]:
    result = metrics.one_calibration(outcomes, risk, time, cause)
    return result.ece, result.statistic, result.p_value, *result.observed


def _time_error(
    cohort: Cohort, outcomes: Sample, predicted: np.ndarray, method: str
) -> tuple[np.ndarray, ...]:
    train = _train(cohort) if cohort.censored_early and method in ("margin", "pseudo") else None
    return metrics.time_error(outcomes, predicted, cohort.grid[-1], method, train)


def _train(cohort: Cohort) -> tuple[np.ndarray, np.ndarray]:
    if not len(cohort.train[0]):
        raise UndefinedMetric("the export has no training row at this landmark")
    return cohort.train
