"""What a build left out, in a few lines."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

TABLES = ("attrition", "anomalies", "dropped_values")
LISTED_FEATURES = 5
LISTED_LANDMARKS = 4
Rows = Sequence[Mapping[str, Any]]


def losses(attrition: Rows, anomalies: Rows, dropped_values: Rows) -> list[str]:
    """Takes the rows of those tables. Of many landmarks, it shows the first and the last."""
    landmarks = sorted({row["landmark_hours"] for row in attrition})
    shown = landmarks if len(landmarks) <= LISTED_LANDMARKS else [landmarks[0], landmarks[-1]]
    lines = [_stays(landmark, attrition) for landmark in shown]
    if anomalies:
        lines.append(f"Kept, with anomalies: {_listed({row['anomaly']: row['stays'] for row in anomalies})}.")
    lines += _values(dropped_values)
    return [textwrap.fill(line, 100, subsequent_indent="    ", break_on_hyphens=False) for line in lines]


def _stays(landmark: int, attrition: Rows) -> str:
    steps = sorted(
        (row for row in attrition if row["landmark_hours"] == landmark), key=lambda row: row["step"]
    )
    excluded = {row["reason"]: row["excluded"] for row in steps if row["excluded"]}
    kept = (
        f"At {landmark} h, {steps[-1]['remaining']:,} of {steps[0]['remaining']:,} stays are in the cohort."
    )
    return f"{kept} Excluded: {_listed(excluded)}." if excluded else kept


def _values(dropped: Rows) -> Iterator[str]:
    """A value can be dropped under several landmarks, so each reason counts where it took most."""
    by_feature: dict[str, Counter[str]] = {}
    for row in dropped:
        reasons = by_feature.setdefault(row["feature"], Counter())
        reasons[row["reason"]] = max(reasons[row["reason"]], row["n_values"])
    if by_feature:
        yield f"Features that lost values: {len(by_feature):,}; see the table dropped_values. Most were of:"

    def harm(feature: str) -> tuple[int, int, str]:
        """Results that came late are to be expected, and must not crowd out the rest."""
        reasons = by_feature[feature]
        return reasons["known_after_landmark"] - reasons.total(), -reasons.total(), feature

    for feature in sorted(by_feature, key=harm)[:LISTED_FEATURES]:
        yield f"  {feature}: {_listed(dict(by_feature[feature].most_common()))}"


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
