"""The settings that belong to the export. All others belong to SQL."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError

_CHOICES = {
    "discretisation_method": ("quantiles", "uniform"),
    "scaling_method": ("standard", "none"),
    "static_method": ("mean", "median"),
    "dynamic_method": ("zero", "forward_fill", "median"),
    "radiology_case": ("vocabulary", "tokenizer"),
}
_RANGES = {
    "missingness_threshold": (0, 1),
    "rare_category_threshold": (0, 1),
    "top_n_codes": (1, 100_000),
    "n_time_bins": (2, 10_000),
    "radiology_batch_size": (1, 4096),
    "radiology_max_tokens": (8, 100_000),
}


@dataclass(frozen=True)
class ExportSettings:
    missingness_threshold: float = 0.01
    rare_category_threshold: float = 0.01
    top_n_codes: int = 500
    n_time_bins: int = 10
    discretisation_method: str = "quantiles"
    scaling_method: str = "standard"
    static_method: str = "mean"
    dynamic_method: str = "zero"
    radiology_model: str = "emilyalsentzer/Bio_ClinicalBERT"
    radiology_batch_size: int = 32
    radiology_max_tokens: int = 512
    radiology_case: str = "vocabulary"

    def __post_init__(self) -> None:
        for field in fields(self):
            value = _checked(field.name, getattr(self, field.name), whole=field.type is int)
            object.__setattr__(self, field.name, value)

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def parse(cls, values: Mapping[str, Any] | None, sql_names: Collection[str] = ()) -> "ExportSettings":
        """Settings from values or their text. `sql_names` are the warehouse's, which are refused."""
        values = values or {}
        for name in values:
            if name in cls.names():
                continue
            if name in sql_names:
                raise SurvhouseError(
                    f"{name} is a setting of the warehouse, so the export cannot change it. "
                    f"Build again with `survhouse run --set {name}=...` or `dbt build --vars`."
                )
            close = get_close_matches(str(name), [*cls.names(), *sql_names], n=1)
            hint = f"Did you mean {close[0]}?" if close else f"The export has: {', '.join(cls.names())}."
            raise SurvhouseError(f"Unknown setting {name!r}. {hint}")
        return cls(**values)


def _checked(name: str, value: Any, whole: bool) -> Any:
    if name in _RANGES:
        return _number(name, value, whole)
    if name in _CHOICES:
        choice = str(value).strip().lower()  # YAML's null reads as None, which is 'none'
        if choice not in _CHOICES[name]:
            raise SurvhouseError(f"{name} must be one of {', '.join(_CHOICES[name])}, not {value!r}.")
        return choice
    if not isinstance(value, str | Path) or not str(value).strip():
        raise SurvhouseError(f"{name} must be a model's name on the hub or a folder, not {value!r}.")
    return str(value)


def _number(name: str, value: Any, whole: bool) -> float:
    low, high = _RANGES[name]
    try:
        number = float(str(value))
    except ValueError:
        number = float("nan")
    if not low <= number <= high or (whole and not number.is_integer()):
        kind = "a whole number" if whole else "a share"
        raise SurvhouseError(f"{name} must be {kind} from {low} to {high:,}, not {value!r}.")
    return int(number) if whole else number
