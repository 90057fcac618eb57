"""The input layer that SURVHOUSE_INPUTS names for Spark: a folder of input_*.parquet, or a schema."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from survhouse.errors import SurvhouseError
from survhouse.settings.project import seeds
from survhouse.settings.study import resolve

FORMAT_VERSION = 2
_OF_A_USER = {
    "dataset": "custom",
    "declared": {
        "settings": {
            "max_horizon_hours": {"default": None},
            "outcome": {"default": "event"},
            "split_by": {"choices": ["person", "hospital", "year_group", "files"]},
        }
    },
    "allowed": {},
    "raw_files": [],
}
_WHOLE = r"(tiny|small|big)?int|decimal\(\d+,0\)"
_FITTING = {
    "integer": _WHOLE,
    "bigint": _WHOLE,
    "double": f"{_WHOLE}|double|float|decimal.*",
    "boolean": "boolean",
}


class ReadyLayer:
    def __init__(self, rows: Callable[[str], list[Any]], schema: str) -> None:
        self._rows, self._place = rows, os.environ.get("SURVHOUSE_INPUTS", "")
        self._glob = "/" in self._place and re.sub(r"([][{}*?\\])", r"\\\1", self._place.rstrip("/"))
        if not self._glob and not re.fullmatch(r"\w+(\.\w+)*", self._place):
            raise SurvhouseError(
                "Name the input layer with --inputs or SURVHOUSE_INPUTS: "
                "a folder's full path, or a catalog's schema."
            )
        if self._place.split(".")[-1].lower() == schema.lower():
            raise SurvhouseError(
                f"The build would replace the input layer's tables in {self._place}. "
                "Give the profile another schema."
            )

    @cached_property
    def origin(self) -> dict[str, Any]:
        """What `survhouse inputs` recorded. A layer without that record is `custom`."""
        if "input_stays" not in self._tables:
            raise SurvhouseError(
                f"{self._place} has no input_stays, so it is not an input layer. "
                "Write one with `survhouse inputs`."
            )
        origin: dict[str, Any] = _OF_A_USER
        if "input_origin" in self._tables:
            origin = json.loads(self._rows(f"select origin from {self._relation('input_origin')}")[0][0])
        if origin.get("format_version", 1) > FORMAT_VERSION:
            raise SurvhouseError(
                f"A later release wrote the input layer in {self._place}. Upgrade survhouse."
            )
        if os.environ.get("SURVHOUSE_DATASET", origin["dataset"]) != origin["dataset"]:
            raise SurvhouseError(
                f"The input layer in {self._place} belongs to the data set {origin['dataset']}. Run that one."
            )
        return origin

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """With the defaults of the layer's data set. Those that shaped the layer cannot change."""
        settings = resolve(self.origin["dataset"], given, self.origin["declared"], {}, seeds())
        for name, allowed in self.origin["allowed"].items():
            if settings[name] not in allowed:
                raise SurvhouseError(
                    f"Setting {name} is {json.dumps(settings[name])}, but this input layer was not staged "
                    "for that. Build its warehouse with the setting, and write the layer again."
                )
        for name, left_out in self.origin.get("left_out", {}).items():
            if lacking := [each for each in settings[name] if each in left_out]:
                raise SurvhouseError(
                    f"This study needs {lacking[0]}, but this input layer was not staged for that. "
                    "Build its warehouse with the study's settings, and write the layer again."
                )
        return settings

    def select(self, name: str, columns: Iterable[Mapping[str, Any]], switch: str | None) -> str:
        """A table's rows, or nothing if it is optional and absent. Spark would cast a time to a number."""
        is_optional = {column["name"]: column["config"]["meta"].get("optional") for column in columns}
        if name not in self._tables:
            if name in ("input_readings", "input_treatments", "input_comparators"):
                return ""
            remedy = f", or set {switch} to false" if switch else ""
            raise SurvhouseError(f"{self._place} has no {name}. Add it{remedy}.")
        types = self._types(name)
        if "stay_id" in types and (types["stay_id"] == "string") != (
            self._types("input_stays").get("stay_id") == "string"
        ):
            raise SurvhouseError(
                f"stay_id is text in only one of {name} and input_stays, so 007 would match 7. "
                "Give both one type."
            )
        for column in columns:
            found, wanted = types.get(column["name"]), column.get("data_type", "")
            if not found and not is_optional[column["name"]]:
                raise SurvhouseError(
                    f"{name} has no column {column['name']}. Add it: {column['description']}"
                )
            if found and not re.fullmatch(f"void|{_FITTING.get(wanted, '.*')}", found):
                raise SurvhouseError(
                    f"{name}.{column['name']} is {found}, but must be {wanted}. "
                    "Times are whole seconds from the start of the stay."
                )
        selected = (column if column in types else f"null as {column}" for column in is_optional)
        return f"select {', '.join(selected)} from {self._relation(name)}"

    @cached_property
    def _tables(self) -> list[str]:
        if not self._glob:
            return [row[1] for row in self._rows(f"show tables in {self._place}")]
        # SQL's one way to list a folder. No file is read.
        path = self._glob.replace("\\", "\\\\").replace("'", "\\'").replace("$", "\\u0024")
        options = f"recursiveFileLookup 'true', path '{path}'"
        self._rows(f"create or replace temporary view layer_files using binaryFile options ({options})")
        names = "select distinct regexp_extract(path, '.*/(input_[a-z]+)[.]parquet', 1) from layer_files"
        return [name for (name,) in self._rows(names)]

    def _relation(self, name: str) -> str:
        return (
            f"parquet.`{self._glob.replace('`', '``')}/{name}.parquet`"
            if self._glob
            else f"{self._place}.{name}"
        )

    def _types(self, name: str) -> dict[str, str]:
        described = self._rows(f"describe query select * from {self._relation(name)}")
        return {row[0].lower(): "string" if "char" in row[1] else row[1] for row in described}
