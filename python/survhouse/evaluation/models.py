"""Name each model, and find its prediction for every scored row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.predictions import TOLERANCE, Predictions
from survhouse.tensors.load import SPLITS, Tensors

Source = str | Path | Predictions
Sources = Source | Sequence[str | Path] | Mapping[str, Source]
_USUAL_NAME = "predictions.npz"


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
        file.resolve().parent if file.name == _USUAL_NAME else file.absolute().with_suffix("")
        for file in files
    ]
    # Where names clash, the folders above tell them apart.
    for depth in range(1, max(len(stem.parts) for stem in stems) + 1):
        names = ["/".join(stem.parts[-depth:]) for stem in stems]
        if len(set(names)) == len(names):
            return dict(zip(names, files, strict=True))
    raise SurvhouseError("Two predictions files would get the same name. Give each once, or rename one.")


def match(
    name: str,
    source: Source,
    tensors: Tensors,
    stay_ids: np.ndarray,
    landmarks: np.ndarray,
    horizon: float | None,
    ignore_unknown_stays: bool,
) -> MatchedModel:
    """Check a model against the export. Errors count rows; they never show an id."""
    predictions = source if isinstance(source, Predictions) else Predictions.load(_file(source))
    try:
        _check_outcome(predictions, tensors, horizon)
        rows = predictions.rows_for(stay_ids, landmarks)
        known = {stay for split in SPLITS for stay in tensors[split].stay_ids.tolist()}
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
    except SurvhouseError as error:
        raise SurvhouseError(f"{name if source is predictions else source}: {error}") from None
    return MatchedModel(name, predictions, rows, unknown)


def _file(source: str | Path) -> Path:
    path = Path(source).expanduser()
    return path / _USUAL_NAME if path.is_dir() else path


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
