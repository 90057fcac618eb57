"""What each model was given, which need not be what the report's export holds."""

from collections.abc import Iterator

from survhouse.provenance import Record, inputs_offered
from survhouse.reporting.exhibits import Table
from survhouse.reporting.methods import DATASETS
from survhouse.reporting.scores import SavedScores
from survhouse.reporting.wording import listed, plain
from survhouse.tensors.load import Tensors

_UNKNOWN = "Not recorded"


def table(scores: SavedScores, tensors: Tensors) -> Table:
    rows, offered = [], inputs_offered(tensors.manifest)
    for name in scores.settings["models"]:
        origin = scores.origins.get(name) or {}
        given = origin.get("inputs")
        inputs = "Those of this export" if given == offered else in_words(given) if given else _UNKNOWN
        if absent := origin.get("absent"):
            inputs += f". Absent from the scored rows: {', '.join(map(plain, absent))}"
        dataset = origin.get("dataset") or _UNKNOWN
        rows.append([name, origin.get("name", _UNKNOWN), DATASETS.get(dataset, dataset), inputs])
    return Table(
        "model_inputs", "What each model was given", ["Model", "Kind", "Trained on", "Inputs"], rows, labels=4
    )


def differences(scores: SavedScores, tensors: Tensors) -> Iterator[str]:
    """A warning, so that no one takes the export's features for those behind a score."""
    offered, models = inputs_offered(tensors.manifest), scores.settings["models"]
    given = {name: origin["inputs"] for name, origin in scores.origins.items() if origin}
    sentences = []
    if others := [name for name, inputs in given.items() if inputs != offered]:
        sentences.append(
            f"The inputs of {listed(others)} are not those of the export that this report describes. "
            "The table of what each model was given lists them."
        )
    if unknown := [name for name in models if name not in given]:
        sentences.append(
            f"The inputs of {listed(unknown)} were not recorded, and may differ from this export's."
        )
        if (scored_on := scores.settings.get("export_inputs", offered)) != offered:
            sentences.append(
                f"The scores were made on an export of the same rows with: {in_words(scored_on)}."
            )
    if sentences:
        yield " ".join(sentences)


def in_words(inputs: Record) -> str:
    parts = []
    if inputs["dynamic"]:
        parts.append(
            "{} (windows of {} h, {} in all)".format(_names(inputs["dynamic"]), *inputs["windows"][::-1])
        )
    if inputs["static"]:
        parts.append(_names(inputs["static"]))
    if inputs["diagnosis_codes"]:
        parts.append(f"{inputs['diagnosis_codes']:,} diagnosis codes")
    if inputs["radiology"]:
        parts.append("radiology reports")
    return "; ".join(parts) or "None"


def _names(features: list[str]) -> str:
    return ", ".join(map(plain, features))
