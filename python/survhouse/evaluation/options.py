"""What to score and how."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, field_validator

from survhouse.errors import SurvhouseError
from survhouse.settings.declared import Declared, checked, one_of

# The metrics that the printed table shows for each goal. The first ranks the models.
GOALS = {
    "probability": ("ibs", "gain", "c_competing"),
    "ranking": ("c_competing", "auc", "ibs"),
    "time": ("mae_pseudo", "rmse_pseudo", "ibs"),
    "calibration": ("ici", "calibration_slope", "calibration_intercept", "ibs"),
    "decision": ("net_benefit", "net_benefit_treat_all", "ibs"),
}
MOST_GROUPS = 1000


class Options(Declared):
    called = "--{}"

    split: Literal["test", "val", "train", "all"]
    horizon: float = Field(gt=0)
    times: list[float] = Field(min_length=1, max_length=100)
    goal: Literal["probability", "ranking", "time", "calibration", "decision"]
    threshold: float = Field(gt=0, lt=1)
    by: list[str]
    censoring: Literal["km", "cox"]
    resamples: int = Field(ge=0, le=100_000)
    bootstrap_by: str
    seed: int = Field(ge=0)

    @field_validator("resamples")
    @classmethod
    def _are_enough(cls, resamples: int) -> int:
        if 0 < resamples < 20:
            raise ValueError("at least 20, or 0 for no intervals")
        return resamples

    def check(self, export_horizon: float, columns: Sequence[str]) -> None:
        """Against the export."""
        checked("--bootstrap-by", self.bootstrap_by, one_of("patient", *columns))
        for column in self.by:
            checked("--by", column, one_of(*columns))
        for name, time, end in (
            ("horizon", self.horizon, export_horizon),
            ("times", max(self.times), self.horizon),
        ):
            if time > end:
                raise SurvhouseError(
                    f"--{name} {time:g} is past the horizon of {end:g} h, after which no outcome is known. "
                    "Choose an earlier time."
                )
