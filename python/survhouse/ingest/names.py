"""The one spelling of a column's or feature's name."""

import unicodedata


def plain_name(name: object) -> str:
    """`Heart Rate`, `heart rate.` and `heart_rate` are one name."""
    visible = (each for each in str(name) if each.isspace() or unicodedata.category(each)[0] != "C")
    return "_".join(unicodedata.normalize("NFC", "".join(visible)).lower().split()).rstrip(".")
