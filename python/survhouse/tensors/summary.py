"""The table that an export prints."""

import textwrap
from collections.abc import Iterator
from typing import Any

from survhouse.tensors.load import SPLITS, Tensors
from survhouse.warehouse.losses import TABLES, losses

LISTED_NAMES = 20


def summarise(tensors: Tensors) -> str:
    """Stays, patients, events, durations and missingness by split, then anything a user should know."""
    manifest = tensors.manifest
    columns = [_cells(manifest["splits"][split], tensors.causes) for split in SPLITS]
    table = [
        ["", *SPLITS],
        *([label, *(column.get(label, "-") for column in columns)] for label in columns[0]),
    ]
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    lines = ["  ".join([label.ljust(first), *map(str.rjust, cells, widths)]) for label, *cells in table]

    _, n_windows, n_columns = tensors.train.x.shape
    n_dynamic = sum(feature["kind"] == "dynamic" for feature in manifest["features"])
    lines += ["", *losses(*(manifest[name] for name in TABLES))]
    lines += ["", f"Windows: {n_windows}. Columns: {n_dynamic} dynamic, {n_columns - n_dynamic} static."]
    if dropped := manifest["dropped_features"]:
        lines.append(f"Features dropped: {len(dropped)}; see dropped_features in manifest.json.")
        lines += _named_by_reason(dropped)
    lines += [f"The {split} split is empty." for split in SPLITS if not len(tensors[split])]
    lines += [textwrap.fill(f"Caveat: {caveat}", 100) for caveat in manifest["caveats"]]
    return "\n".join([*lines, f"Wrote {tensors.path}"])


def _named_by_reason(dropped: list[dict[str, Any]]) -> Iterator[str]:
    for reason in dict.fromkeys(each["reason"] for each in dropped):
        names = [each["feature"] for each in dropped if each["reason"] == reason]
        more = f" and {len(names) - LISTED_NAMES:,} more" if len(names) > LISTED_NAMES else ""
        yield f"  {reason}: {', '.join(names[:LISTED_NAMES])}{more}"


def _cells(split: dict[str, Any], causes: dict[int, str]) -> dict[str, str]:
    cells = {name: f"{split[name]:,}" for name in ("rows", "stays", "patients")}
    if not split["rows"]:
        return cells
    counts = {f"event {code}: {name}": split["events"][code] for code, name in causes.items()}
    counts |= {
        "censored": split["events"][0],
        "with diagnoses": split["rows_with_diagnoses"],
        "with reports": split["rows_with_reports"],
    }
    cells |= {label: f"{n:,} ({n / split['rows']:.1%})" for label, n in counts.items() if n is not None}
    cells["hours, median (IQR)"] = "{1:.1f} ({0:.1f}-{2:.1f})".format(*split["duration_quartiles"])
    for kind in ("dynamic", "static"):
        if (share := split[f"missing_{kind}"]) is not None:
            cells[f"missing, {kind}"] = f"{share:.1%}"
    return cells
