"""The settings that SQL reads. docs/settings.md explains them."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, create_model, field_validator, model_validator

from survhouse.errors import SurvhouseError
from survhouse.settings.declared import Declared, Number
from survhouse.settings.predicates import require_one_predicate

MAIN_STUDY = "main"
YEAR_HOURS = 8760
Names = Annotated[list[str], Field(min_length=1)]
Hours = Annotated[list[Annotated[int, Field(ge=0)]], Field(min_length=1, max_length=1000)]


class StudySettings(Declared):
    """What every data set has. Its sources.yml changes defaults, narrows choices and adds its own."""

    study: str = MAIN_STUDY
    raw_dir: str | None = None
    radiology_dir: str | None = None
    files: dict[Any, Any] = Field(default={})
    preset: str | None = None

    max_hours: int = Field(default=24, ge=1, le=YEAR_HOURS)
    num_windows: int = Field(default=6, ge=1, le=YEAR_HOURS)
    window_size_hours: int = Field(default=4, ge=1, le=YEAR_HOURS)
    landmark_hours: Hours | None = None
    lookback_hours: int = Field(default=0, ge=0, le=YEAR_HOURS)
    max_horizon_hours: Number = Field(default=240, ge=0)
    outcome: str = "death"
    criterion: str | None = None

    min_age: Annotated[Number, Field(ge=0)] | None = 18
    max_age: Annotated[Number, Field(ge=0)] | None = None
    age_cap: Annotated[Number, Field(gt=0)] | None = 90
    require_age: bool = True
    first_stay_only: bool = False
    cohort_filter: str | None = None
    min_stay_hours: Number = Field(default=0, ge=0)
    require_at_risk: bool = True

    split_by: str = "person"
    train: Number = Field(default=0.70, ge=0, le=1)
    val: Number = Field(default=0.15, ge=0, le=1)
    test: Number = Field(default=0.15, ge=0, le=1)
    seed: int = 42
    val_groups: Names | None = None
    test_groups: Names | None = None

    timeseries: bool = True
    static: bool = True
    icd: bool = True
    radiology: bool = False
    features: Names | None = None
    unmapped_features: bool = False
    units_in_names: bool = False
    accepted_losses: Names | None = None

    @field_validator("study")
    @classmethod
    def _is_a_schema(cls, study: str) -> str:
        return checked_study(study)

    @model_validator(mode="after")
    def _derive(self) -> Self:
        chosen = set(self.model_fields_set)
        self._derive_windows(chosen)
        self._derive_landmarks(chosen)
        self._derive_shares(chosen)
        self._check_together()
        return self

    def _derive_windows(self, chosen: set[str]) -> None:
        has_count, has_size = "num_windows" in chosen, "window_size_hours" in chosen
        is_size_unfit = not has_size and self.max_hours % self.window_size_hours > 0
        if has_count and has_size:
            if "max_hours" not in chosen:
                self.max_hours = self.num_windows * self.window_size_hours
        elif has_count or (is_size_unfit and self.max_hours % self.num_windows == 0):
            self.window_size_hours = self.max_hours // self.num_windows
        else:
            self.window_size_hours = 1 if is_size_unfit else self.window_size_hours
            self.num_windows = self.max_hours // self.window_size_hours
        if self.num_windows * self.window_size_hours != self.max_hours:
            raise ValueError(
                f"Settings num_windows and window_size_hours must multiply to max_hours ({self.max_hours}) "
                "in whole hours. Change one, or give two and leave out the third."
            )
        if self.max_hours > YEAR_HOURS:
            raise ValueError(
                f"Settings num_windows and window_size_hours span more than {YEAR_HOURS} hours. Lower one."
            )

    def _derive_landmarks(self, chosen: set[str]) -> None:
        self.landmark_hours = sorted(set(self.landmark_hours or [self.max_hours]))
        first, last = self.landmark_hours[0], self.landmark_hours[-1]
        if last >= self.max_horizon_hours:
            raise ValueError(
                f"Setting landmark_hours ({last}) must come before max_horizon_hours "
                f"({self.max_horizon_hours}), which counts from the start of the stay. "
                "Raise the horizon or lower the landmark."
            )
        if self.require_at_risk and self.min_stay_hours > first:
            if "min_stay_hours" in chosen:
                raise ValueError(
                    f"Setting min_stay_hours ({self.min_stay_hours}) is past the landmark ({first}), so it "
                    "selects on the future. Lower it, or set require_at_risk to false."
                )
            self.min_stay_hours = first
        self.timeseries = self.timeseries and last > 0
        if not self.timeseries:
            self.num_windows, self.window_size_hours = 1, self.max_hours

    def _derive_shares(self, chosen: set[str]) -> None:
        """The shares that the user left out divide what remains, in their default proportion."""
        shares = {name: getattr(self, name) for name in ("train", "val", "test")}
        left_out = {name: share for name, share in shares.items() if name not in chosen}
        remains = max(1 - sum(share for name, share in shares.items() if name in chosen), 0)
        for name, share in left_out.items():
            setattr(self, name, round(share * remains / sum(left_out.values()), 12))
        if abs(self.train + self.val + self.test - 1) > 1e-9 or self.train == 0:
            raise ValueError(
                f"Settings train, val and test are {self.train}, {self.val}, {self.test}, "
                "but must sum to 1, with train above 0."
            )

    def _check_together(self) -> None:
        val_groups, test_groups = set(self.val_groups or []), set(self.test_groups or [])
        if not (self.timeseries or self.static or self.icd or self.radiology):
            raise ValueError("Settings timeseries, static, icd and radiology leave no input. Turn one on.")
        for name, highest in {"max_age": self.max_age, "age_cap": self.age_cap}.items():
            if self.min_age is not None and highest is not None and self.min_age > highest:
                raise ValueError(f"Setting min_age ({self.min_age}) is above {name} ({highest}). Change one.")
        if (val_groups or test_groups) and self.split_by not in ("hospital", "year_group"):
            raise ValueError(
                "Settings val_groups and test_groups need split_by to be hospital or year_group."
            )
        if val_groups and not test_groups:
            raise ValueError("Setting val_groups needs test_groups too.")
        if val_groups & test_groups:
            raise ValueError("Settings val_groups and test_groups share a group. Give it to one of them.")
        if (self.outcome == "criterion") != bool(self.criterion):
            raise ValueError(
                "Settings outcome=criterion and criterion go together. Give both, as in "
                '--set outcome=criterion --set criterion="lactate > 4", or neither.'
            )
        for name in ("cohort_filter", "criterion"):
            require_one_predicate(getattr(self, name) or "", f"Setting {name}")


def checked_study(study: str) -> str:
    """A study is a schema, beside those that hold its files, its seeds and what studies share."""
    name = study.lower()
    if not re.fullmatch(r"(?!(shared|temp|system|pg_catalog|\w*_(files|schema))$)[a-z][a-z0-9_]{0,39}", name):
        raise SurvhouseError(
            f"'{study}' cannot name a study. Use a letter, then up to 39 letters, digits or _. "
            "The names shared, temp and system, and those that end in _files or _schema, are taken."
        )
    return name


def settings_of(
    declared: Mapping[str, Any], defaults: Mapping[str, Any] | None = None
) -> type[StudySettings]:
    """A data set's settings: ours under the rules of its sources.yml, and then with these defaults."""
    rules = {"split_by": {"choices": ["person"]}} | declared.get("settings", {})
    for name, value in (defaults or {}).items():
        rules[name] = rules.get(name, {}) | {"default": value}
    fields: dict[str, Any] = {name: _field(name, rule) for name, rule in rules.items()}
    return create_model("Settings", __base__=StudySettings, **fields)


def resolve(
    dataset: str, given: Mapping[str, Any], declared: Mapping[str, Any], defaults: Mapping[str, Any]
) -> dict[str, Any]:
    """Every setting, checked: what is `given`, over `defaults`, a preset, the data set's and ours."""
    presets, preset = declared.get("presets", {}), str(given.get("preset") or "none").strip()
    if preset not in {*presets, "none", "null"}:
        raise SurvhouseError(
            f"Setting preset: {dataset} has no preset '{preset}'. It has: {', '.join(presets) or 'none'}."
        )
    settings = settings_of(declared, {**presets.get(preset, {}), **defaults}).parse(given)
    if settings.study == dataset:  # DuckDB could not tell the schema from the database
        raise SurvhouseError(f"A study cannot have its data set's name. Choose another, such as {dataset}_1.")
    return {"dataset": dataset, **settings.model_dump(warnings=False)}


def _field(name: str, rule: Mapping[str, Any]) -> tuple[Any, Any]:
    """A rule of a sources.yml, as pydantic's type and default. docs/add-a-data-set.md lists its keys."""
    if ours := StudySettings.model_fields.get(name):
        kind, default = ours.rebuild_annotation(), rule.get("default", ours.default)
        is_required = default is None and type(None) not in getattr(ours.annotation, "__args__", ())
    else:
        kind = {"text": str, "integer": int, "number": Number, "boolean": bool, "map": dict[Any, Any]}[
            rule["type"]
        ]
        kind = Annotated[kind, Field(ge=rule.get("min"), le=rule.get("max"))]
        kind = Annotated[list[kind], Field(min_length=1)] if rule.get("many") else kind  # type: ignore[valid-type]
        default, is_required = rule.get("default"), bool(rule.get("required"))
        kind = kind | None if default is None or rule.get("nullable") else kind

    def is_a_choice(value: Any) -> Any:
        chosen = [] if value is None else value if isinstance(value, list) else [value]
        if "choices" in rule and not set(chosen) <= set(rule["choices"]):
            raise ValueError(f"{' or '.join(map(str, rule['choices'])).lower()} for this data set")
        return value

    return Annotated[kind, AfterValidator(is_a_choice)], ... if is_required else default
