"""Name each model, and find its prediction for every scored row."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from survhouse import first_release
from survhouse.errors import SurvhouseError
from survhouse.evaluation.rows import SplitRows
from survhouse.predictions import FILE_NAME, TOLERANCE, Predictions
from survhouse.provenance import HORIZON, Provenance, require_same_task, row_digests, task_of
from survhouse.tensors.load import SPLITS, Tensors

Source = str | Path | Predictions
Sources = Source | Sequence[str | Path] | Mapping[str, Source]


@dataclass(frozen=True)
class MatchedModel:
    name: str
    predictions: Predictions
    rows: np.ndarray  # for each scored row, its row in the predictions
    unknown_stays: int


def named(sources: Sources) -> dict[str, Source]:
    """A model is named after its file, or after its folder if the file is predictions.npz."""
    if isinstance(sources, Predictions):
        return {"model": sources}
    if not sources:
        raise SurvhouseError("Name at least one predictions file.")
    if isinstance(sources, Mapping):
        return dict(sources)
    files = [_file(source) for source in ([sources] if isinstance(sources, str | Path) else sources)]
    stems = [
        file.resolve().parent if file.name == FILE_NAME else file.absolute().with_suffix("") for file in files
    ]
    # Where names clash, the folders above tell them apart.
    for depth in range(1, max(len(stem.parts) for stem in stems) + 1):
        names = ["/".join(stem.parts[-depth:]) for stem in stems]
        if len(set(names)) == len(names):
            return dict(zip(names, files, strict=True))
    raise SurvhouseError("Two predictions files would get the same name. Give each once, or rename one.")


def read(source: Source) -> Predictions:
    if isinstance(source, Predictions):
        return source
    predictions = Predictions.load(_file(source))
    if predictions.provenance.task:
        return predictions
    return replace(predictions, provenance=Provenance(first_release.task_beside(_file(source))))


def match(
    sources: Sources, tensors: Tensors, split: str, horizon: float | None, ignore_unknown_stays: bool
) -> tuple[list[MatchedModel], SplitRows]:
    """Check each model against the export, and find the rows to score: those that are new to all of them.

    Errors count rows; they never show an id.
    """
    sources = named(sources)
    found = {name: read(source) for name, source in sources.items()}
    scored = SplitRows(tensors, split, np.concatenate([each.provenance.left_out for each in found.values()]))
    if not len(scored):
        fault = "has only people whom a model was trained on" if len(scored.is_kept) else "has no rows"
        raise SurvhouseError(f"The {split} split of this export {fault}. Choose another --split.")
    known = {stay for name in SPLITS for stay in tensors[name].stay_ids.tolist()}
    models = []
    for name, predictions in found.items():
        with _naming(name if sources[name] is predictions else sources[name]):
            _check_task(predictions, tensors, horizon)
            _check_outcome(predictions, tensors, horizon)
            models.append(_find_rows(name, predictions, scored, known, ignore_unknown_stays))
            _check_labels(predictions.provenance, scored, tensors.horizon)
    return models, scored


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    try:
        yield
    except SurvhouseError as error:
        raise SurvhouseError(f"{source}: {error}") from None


def _find_rows(
    name: str, predictions: Predictions, scored: SplitRows, known: set[str], ignore_unknown_stays: bool
) -> MatchedModel:
    rows = predictions.rows_for(scored.stay_ids, scored.landmarks)
    missing, unknown = int((rows < 0).sum()), len(set(predictions.stay_ids.tolist()) - known)
    faults = []
    if missing:
        faults.append(
            f"{missing:,} of the {len(rows):,} rows to score are missing. Predict every stay and "
            "landmark of the split, with the export's stay ids, or choose another --split."
        )
    if unknown and not ignore_unknown_stays:
        faults.append(
            f"{unknown:,} of its stays are unknown to the export. Check that it was made for "
            "this export, or pass --ignore-unknown-stays."
        )
    if faults:
        raise SurvhouseError(" Also, ".join(faults))
    return MatchedModel(name, predictions, rows, unknown)


def _file(source: str | Path) -> Path:
    path = Path(source).expanduser()
    return path / FILE_NAME if path.is_dir() else path


def _check_task(predictions: Predictions, tensors: Tensors, horizon: float | None) -> None:
    task, made_for = (
        task_of(tensors.manifest["settings"], tensors.causes.values()),
        predictions.provenance.task,
    )
    last = task.pop(HORIZON)
    require_same_task("it", made_for, "the export", task, "Score it on an export of its own task.")
    if horizon is None:  # the risk by an hour that both reach means the same in both
        remedy = f"To score as far as both reach, pass --horizon {min(last, made_for.get(HORIZON, last)):g}."
        require_same_task("it", made_for, "the export", {HORIZON: last}, remedy)


def _check_labels(origin: Provenance, scored: SplitRows, horizon: float) -> None:
    if not len(origin.rows):
        return
    differs = ~np.isin(row_digests(scored), origin.rows)
    if (theirs := origin.task.get(HORIZON, horizon)) != horizon:  # each label is cut at its own
        differs &= scored.durations < min(horizon, theirs)
    if differs.any():
        raise SurvhouseError(
            f"it was made for other rows or labels: {differs.sum():,} of the {len(scored):,} rows to score "
            "have the same ids but another outcome. Run `survhouse predict` on this export's warehouse."
        )


def _check_outcome(predictions: Predictions, tensors: Tensors, horizon: float | None) -> None:
    if predictions.cif.shape[1] != len(tensors.causes):
        raise SurvhouseError(
            f"cif has {predictions.cif.shape[1]} causes, but the export has {len(tensors.causes)} "
            f"({', '.join(tensors.causes.values())}). Save one curve for each cause, and none for survival."
        )
    last = predictions.times[-1]
    if horizon is None and last > tensors.horizon * (1 + TOLERANCE):
        raise SurvhouseError(
            f"times run to {last:g}, past the horizon of {tensors.horizon:g} h. They must be hours "
            f"from the start of the stay. If they are, pass --horizon {tensors.horizon:g} to score up to it."
        )
    if last < (horizon or tensors.horizon) * (1 - TOLERANCE):
        raise SurvhouseError(
            f"times end at {last:g}, before the horizon of {horizon or tensors.horizon:g} h. "
            f"Predict up to it, in hours from the start of the stay, or pass --horizon {last:g}."
        )
