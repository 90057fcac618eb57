"""The methods, written from the settings, and checksums that identify the cohort."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

from survhouse.provenance import whole_seconds
from survhouse.reporting.exhibits import Table
from survhouse.reporting.scores import SavedScores
from survhouse.reporting.wording import listed
from survhouse.tensors.load import SPLITS, Tensors

DATASETS = {"mimiciv": "MIMIC-IV", "eicu": "eICU", "mcmed": "MC-MED", "meds": "MEDS"}
# Other text can hold a path or an id, so a setting that is text is shown only if it is listed here.
_SAFE_TEXT = {"dataset", "outcome", "preset", "split_by", "split_files", "features"}
_SAFE_TEXT |= {"discretisation_method", "scaling_method", "static_method", "dynamic_method", "radiology_case"}
_CENSORING_WEIGHTS = {
    "km": "the Kaplan-Meier estimator, which assumes that it is unrelated to the features",
    "cox": "a Cox model of the features",
}
_FILLS = {
    "zero": "set to zero",
    "forward_fill": "carried forward from an earlier window",
    "median": "set to the training median",
    "mean": "set to the training mean",
}


def data_paragraph(tensors: Tensors) -> str:
    manifest, settings = tensors.manifest, tensors.manifest["settings"]
    dataset, causes = DATASETS.get(manifest["dataset"], manifest["dataset"]), list(tensors.causes.values())
    outcome = f"the first of these competing events ({'; '.join(causes)})" if len(causes) > 1 else causes[0]
    sentences = [
        f"We built the cohort from {dataset} files with survhouse {manifest['versions']['survhouse']}.",
        *_eligibility(settings),
        f"We measured the time from the start of the stay to {outcome}, up to {tensors.horizon:g} h.",
        *(
            ["A patient discharged alive counted as event-free to that horizon."]
            if settings["outcome"] == "death"
            else []
        ),
        _split(settings),
        *_inputs(manifest),
    ]
    return " ".join(sentences)


def scores_paragraph(scores: SavedScores) -> str:
    settings = scores.settings
    rows = {"all": "all stays", "val": "the validation split", "train": "the training split"}
    text = (
        f"We scored predictions on {rows.get(settings['split'], 'the test split')} up to "
        f"{settings['horizon']:g} h. {' '.join([*limits(scores), ''])}The Brier score was averaged by the "
        "trapezoid rule over the ends of 100 equal steps of follow-up, with any censoring weighted by "
        f"{_CENSORING_WEIGHTS[settings['censoring']]}."
    )
    if settings["resamples"]:
        text += (
            f" The 95% intervals are percentiles of {settings['resamples']:,} bootstrap resamples by "
            f"{settings['bootstrap_by'].replace('_', ' ')}, the same for every model."
        )
    return text


def limits(scores: SavedScores) -> Iterator[str]:
    """Which rows and hours were not scored, or should perhaps not have been."""
    if not scores.scored.is_kept.all():
        yield "Patients whom any of the models was trained on were left out of every model's scores."
    if unchecked := [name for name, origin in scores.origins.items() if origin.get("may_have_seen")]:
        yield f"Whether any scored patient was used to train {listed(unchecked)} could not be checked."
    for landmark in sorted({row["landmark"] for row in scores.rows("outcomes")}):
        if scores.end(landmark) < scores.settings["horizon"]:
            yield (
                f"Follow-up ended before the horizon, so predictions made at {landmark:g} h were scored up "
                f"to {scores.end(landmark):g} h."
            )


def checksums(tensors: Tensors) -> Table:
    """Of sorted lines of text, so that neither the order of rows nor the machine matters."""
    rows: list[str] = []
    labels: list[str] = []
    for name in SPLITS:
        split = tensors[name]
        keys = [
            f"{stay},{hours},{name}"
            for stay, hours in zip(split.stay_ids.tolist(), split.landmarks.tolist(), strict=True)
        ]
        seconds = whole_seconds(split.durations).tolist()
        rows += keys
        labels += map("{},{},{}".format, keys, seconds, split.events.tolist())
    digests = [
        [title, hashlib.sha256("\n".join([*sorted(lines), ""]).encode()).hexdigest()]
        for title, lines in {"Stays, landmarks and splits": rows, "Those and their labels": labels}.items()
    ]
    note = "Two groups with the same checksum used the same rows. Neither needs to share a row to find out."
    return Table("checksums", "Checksums of the cohort", ["Covers", "SHA-256"], digests, note, labels=2)


def settings_table(tensors: Tensors) -> Table:
    def text(name: str, value: Any) -> str:
        parts = value if isinstance(value, list) else [value]
        is_safe = name in _SAFE_TEXT or all(isinstance(part, int | float) for part in parts)
        return ", ".join(map(str, parts)) if is_safe and not name.endswith("_groups") else "(set; not shown)"

    settings = sorted(tensors.manifest["settings"].items())
    unused = () if tensors.train.rad is not None else ("radiology_",)
    rows = [
        [name, text(name, value)]
        for name, value in settings
        if value not in (None, {}) and not name.startswith(unused)
    ]
    rows += [[f"{name} version", version] for name, version in tensors.manifest["versions"].items()]
    note = "Free text is not shown, because it can hold an id or a path."
    return Table("settings", "Settings", ["Setting", "Value"], rows, note, labels=2)


def _eligibility(settings: Mapping[str, Any]) -> Iterator[str]:
    stays = "each patient's first stay" if settings.get("first_stay_only") else "stays"
    limits = {
        "min_age": "the patient was at least {:g} years old",
        "max_age": "the patient was at most {:g} years old",
        "min_stay_hours": "the stay lasted at least {:g} h",
        "cohort_filter": "a further filter was met [describe it here]",
    }
    conditions = [text.format(settings[name]) for name, text in limits.items() if settings.get(name)]
    yield f"We included {stays} if {listed(['the start and end were recorded', *conditions])}."
    times = f"Predictions were made at {listed(settings['landmark_hours'])} h from the start of the stay"
    if settings["require_at_risk"]:
        yield f"{times}, for patients still in the unit and free of any outcome at that time."
    else:
        yield f"{times}. Stays that had ended by then were kept."
        yield "The inputs can therefore reveal the outcome, which flatters scores."


def _split(settings: Mapping[str, Any]) -> str:
    by = settings.get("split_by", "person")
    if by != "person":
        basis = "the data set's own lists" if by == "files" else by.replace("_", " ")
        return f"Stays were split by {basis}, with no patient in two splits."
    shares = [f"{100 * settings[name]:g}%" for name in SPLITS if name in settings]
    sizes = f" ({listed(shares)})" if shares else ""
    return (
        f"Patients were assigned to training, validation and test splits{sizes} by a hash of their id "
        f"(seed {settings['seed']})."
    )


def _inputs(manifest: Mapping[str, Any]) -> Iterator[str]:
    settings, features = manifest["settings"], manifest["features"]
    n_dynamic = sum(feature["kind"] == "dynamic" for feature in features)
    n_static = len({feature["feature"] for feature in features if feature["kind"] != "dynamic"})
    windows = f"windows of {settings['window_size_hours']} h ({settings['num_windows']} in all)"
    inputs = {
        f"{n_dynamic} dynamic features, averaged by hour and then in {windows}": n_dynamic,
        f"{n_static} static features": n_static,
        f"the {len(manifest['icd_codes'])} commonest diagnosis codes from before the stay": manifest[
            "icd_codes"
        ],
        "embeddings of radiology reports": manifest["embedding"],
    }
    if used := [text for text, present in inputs.items() if present]:
        yield f"Inputs were limited to what was known before the prediction: {'; '.join(used)}."
    yield (
        f"Features observed in under {100 * settings['missingness_threshold']:g}% of training windows were "
        f"dropped, and categories held by under {100 * settings['rare_category_threshold']:g}% of training "
        "patients were pooled."
    )
    if settings["scaling_method"] == "standard":
        yield "Numeric features were standardised with the mean and SD of their observed training values."
    fills = {"dynamic": n_dynamic, "static": n_static}
    if filled := [
        f"missing {kind} values were {_FILLS[settings[f'{kind}_method']]}" for kind in fills if fills[kind]
    ]:
        yield f"A mask recorded what was observed; {listed(filled)}."
