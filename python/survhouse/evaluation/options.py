"""What to score and how, checked against the export before any work starts."""

from collections.abc import Sequence
from dataclasses import dataclass

from survhouse.errors import SurvhouseError

# The metrics that the printed table shows for each goal. The first ranks the models.
GOALS = {
    "probability": ("ibs", "gain", "c_competing"),
    "ranking": ("c_competing", "auc", "ibs"),
    "time": ("mae_pseudo", "rmse_pseudo", "ibs"),
    "calibration": ("ici", "calibration_slope", "calibration_intercept", "ibs"),
    "decision": ("net_benefit", "net_benefit_treat_all", "ibs"),
}
SPLIT_CHOICES = ("test", "val", "train", "all")
CENSORING_MODELS = ("km", "cox")
MOST_RESAMPLES, MOST_TIMES, MOST_GROUPS = 100_000, 100, 1000


@dataclass(frozen=True)
class Options:
    split: str
    horizon: float
    times: Sequence[float]
    goal: str
    threshold: float
    by: Sequence[str]
    censoring: str
    resamples: int
    bootstrap_by: str
    seed: int

    def check(self, export_horizon: float, columns: Sequence[str]) -> None:
        _choose("split", self.split, SPLIT_CHOICES)
        _choose("goal", self.goal, tuple(GOALS))
        _choose("censoring", self.censoring, CENSORING_MODELS)
        _choose("bootstrap-by", self.bootstrap_by, ("patient", *columns))
        for column in self.by:
            _choose("by", column, columns)
        if not 0 < self.horizon <= export_horizon:
            raise SurvhouseError(
                f"--horizon must be above 0 and at most {export_horizon:g} h; got {self.horizon:g}."
            )
        if not 1 <= len(self.times) <= MOST_TIMES:
            raise SurvhouseError(f"--times takes 1 to {MOST_TIMES} times; got {len(self.times)}.")
        for time in self.times:
            if not time <= self.horizon:
                raise SurvhouseError(
                    f"--times {time:g} is past the horizon of {self.horizon:g} h, after which no outcome is "
                    "known. Choose an earlier time."
                )
        if not 0 < self.threshold < 1:
            raise SurvhouseError(
                f"--threshold is a risk between 0 and 1, such as 0.1; got {self.threshold:g}."
            )
        if self.resamples != 0 and not 20 <= self.resamples <= MOST_RESAMPLES:
            raise SurvhouseError(
                f"--resamples must be 20 to {MOST_RESAMPLES:,}, or 0 for no intervals; got {self.resamples}."
            )
        if self.seed < 0:
            raise SurvhouseError(f"--seed must not be negative; got {self.seed}.")


def _choose(option: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise SurvhouseError(f"--{option} must be one of {', '.join(choices)}; got {value!r}.")
