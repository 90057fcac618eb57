"""The one spelling of a column's or feature's name."""

import unicodedata


def plain_name(name: object) -> str:
    """`Heart Rate`, `heart rate.` and `heart_rate` are one name."""
    return "_".join(unicodedata.normalize("NFC", str(name)).lower().split()).rstrip(".")
