"""Time survhouse's metrics beside other libraries, on synthetic data. See docs/speed/metrics.md.

    python benchmarks/metrics.py peers|scaling|evaluate

It needs SurvivalEVAL (and so pandas 2), scikit-survival, survival and comprisk.
"""

import resource
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/python"))

from simulated_risks import simulate, simulated_export, true_curves
from survhouse import evaluate, metrics
from survivaleval_calls import our_calls, their_calls

ROWS, RESAMPLES = 25_000, 1000
TIMES = metrics.score_times(0, 240)


def timed(call):
    """The result, and the best time of as many as 15 runs within half a second."""
    seconds = []
    while len(seconds) < 15 and sum(seconds) < 0.5:
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def peak_gb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def problem(rows):
    """One cause and no tied times, on which the most libraries are right."""
    _, hazards, outcomes = simulate(rows, causes=1, seed=1)
    return outcomes, true_curves(hazards**0.95, TIMES), simulate(rows, causes=1, seed=2)[2]


def other_peers(outcomes, cif):
    """Metric to library to call. Compiled libraries are asked for no variance."""
    import comprisk
    import survival
    from sksurv import metrics as sksurv
    from sksurv.util import Surv

    (t, e), curves, middle = outcomes, np.ascontiguousarray(cif[:, 0]), TIMES[50]
    risk, y, by_time = curves[:, 50].copy(), Surv.from_arrays(e, t), np.ascontiguousarray(curves.T)
    covariate = survival.core.CovariateMatrix(risk, len(t), 1)

    def rust_concordance(weights):
        data = survival.core.SurvivalData(t, e)
        fit = survival.core.concordancefit(
            data, covariate, timewt=weights, reverse=True, timefix=False, std_err=False
        )
        return fit.concordance

    def comprisk_score(name, risks, times):
        table = getattr(comprisk.score_cr({"model": risks}, t, e, times, metrics=[name]), name)
        return table[{"auc": "AUC", "brier": "Brier"}[name]].to_numpy()

    return {
        "brier": {
            "survival": lambda: survival.validation.brier(t, e, TIMES, by_time, timefix=False).brier,
            "comprisk": partial(comprisk_score, "brier", curves, TIMES),
        },
        "harrell": {
            "survival": partial(rust_concordance, "n"),
            "comprisk": lambda: comprisk.concordance_index_cr(e, t, risk),
            "scikit-survival": lambda: sksurv.concordance_index_censored(y["event"], t, risk)[0],
        },
        "uno": {
            "survival": partial(rust_concordance, "n/G2"),
            "scikit-survival": lambda: sksurv.concordance_index_ipcw(y, y, risk, 240)[0],
        },
        "auc": {
            "survival": lambda: survival.validation.time_dependent_auc(t, e, risk, middle).auc,
            "comprisk": partial(comprisk_score, "auc", risk[:, None], TIMES[50:51]),
            "scikit-survival": lambda: sksurv.cumulative_dynamic_auc(y, y, risk, [middle])[0],
        },
    }


def peers():
    outcomes, cif, train = problem(ROWS)
    ours = our_calls(outcomes, cif, TIMES, train)

    def bootstrap():
        for counts in metrics.bootstrap_counts(np.arange(ROWS), RESAMPLES):
            sample = metrics.Sample(*outcomes, counts)
            for call in ours.values():
                call(sample)

    resampling, memory = timed(bootstrap)[1], peak_gb()  # before any peer has used memory
    theirs, others = their_calls(outcomes, cif, TIMES, train), other_peers(outcomes, cif)
    table, totals = [], np.zeros(2)
    for name, call in ours.items():
        value, seconds = timed(partial(call, outcomes))
        results = {
            peer: timed(call)
            for peer, call in ({"SurvivalEVAL": theirs[name]} | others.get(name, {})).items()
        }
        agree = {
            peer: spent for peer, (found, spent) in results.items() if np.allclose(found, value, 0, 1e-6)
        }
        totals += seconds, results["SurvivalEVAL"][1]
        best = min(agree, key=agree.get, default=None)
        fastest = [best, 1e3 * agree[best], agree[best] / seconds] if best else [None] * 3
        table.append(
            [
                name,
                1e3 * seconds,
                1e3 * results["SurvivalEVAL"][1],
                *fastest,
                ", ".join(sorted(results.keys() - agree)),
            ]
        )
    headers = ["Metric", "survhouse, ms", "SurvivalEVAL, ms", "Fastest that agrees", "ms", "Ratio", "Differs"]
    print(tabulate(table, headers, "github", floatfmt=",.1f"))
    print(f"\nOne pass: {totals[0]:.3f} s against {totals[1]:.1f} s, {totals[1] / totals[0]:.0f}x")
    print(f"{RESAMPLES} resamples: {resampling:.1f} s, {RESAMPLES * totals[1] / resampling:.0f}x")
    print(f"Peak while resampling: {memory:.2f} GB")


def scaling():
    table = []
    for rows in (2_500, 25_000, 250_000):
        outcomes, cif, train = problem(rows)
        seconds = sum(
            timed(partial(call, outcomes))[1] for call in our_calls(outcomes, cif, TIMES, train).values()
        )
        table.append([rows, seconds, 1e9 * seconds / (rows * np.log2(rows))])
    print(
        tabulate(table, ["Rows", "One pass, s", "ns per n log2 n"], "github", floatfmt=".3g", intfmt=","),
        "\n",
    )


def whole_evaluation():
    table = []
    for rows, causes, censoring, models in [
        (2_000, 1, 0, 1),
        (20_000, 1, 0, 1),
        (20_000, 2, 0, 1),
        (20_000, 2, 1 / 300, 1),
        (20_000, 1, 0, 3),
    ]:
        tensors, true = simulated_export(rows, causes, censoring=censoring)
        predictions = {f"model {n}": replace(true, cif=true.cif / n) for n in range(1, models + 1)}
        scores, seconds = timed(partial(evaluate, tensors, predictions))
        censored = f"{scores.tables['censoring'][0]['share_censored']:.0%}"
        table.append([rows, causes, censored, models, seconds])
    print(
        tabulate(
            table,
            ["Rows", "Causes", "Censored early", "Models", "Seconds"],
            "github",
            floatfmt=".1f",
            intfmt=",",
        )
    )
    print(f"\nPeak {peak_gb():.2f} GB\n")


if __name__ == "__main__":
    parts = {"peers": peers, "scaling": scaling, "evaluate": whole_evaluation}
    if len(sys.argv) != 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    parts[sys.argv[1]]()  # one to a process, so that peak memory is its own
