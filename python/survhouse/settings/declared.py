"""The base of every group of settings or options: pydantic checks them, and a fault is told in our words."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from types import NoneType
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    create_model,
    field_validator,
)
from pydantic_core import ErrorDetails

from survhouse.errors import SurvhouseError

Number = Annotated[float, AfterValidator(lambda number: int(number) if number.is_integer() else number)]

_MUST_BE = {
    **dict.fromkeys(["int_parsing", "float_parsing", "finite_number"], "a number"),
    **dict.fromkeys(["int_type", "float_type", "bool_type", "string_type"], "one value"),
    "int_from_float": "a whole number",
    "bool_parsing": "true or false",
    "dict_type": "a map, such as {{a: b}}",
    "greater_than": "above {gt:,}",
    "greater_than_equal": "at least {ge:,}",
    "less_than": "below {lt:,}",
    "less_than_equal": "at most {le:,}",
    "literal_error": "{expected}",
    "value_error": "{error}",
}


class Declared(BaseModel):
    """Any value may come as text, as it does from `--set`. A list may then be separated by commas."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)
    called: ClassVar[str] = "Setting {}"

    @classmethod
    def parse(cls, values: Mapping[str, Any] | None) -> Self:
        require_known(values or {}, cls.model_fields)
        try:
            return cls.model_validate(values or {})
        except ValidationError as error:
            raise SurvhouseError(cls._explain(error.errors()[0])) from None

    @field_validator("*", mode="before")
    @classmethod
    def _from_text(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        if get_origin(annotation) is Literal:
            return str(value).strip().lower()
        kinds = list(_kinds_in(annotation))
        if value is None or (isinstance(value, str) and value.strip().lower() in ("", "none", "null")):
            if NoneType in kinds:
                return None
            raise ValueError("")
        if not any(get_origin(kind) is list for kind in kinds):
            return _scalar(value, int in kinds)
        items = value.split(",") if isinstance(value, str) else value if _is_many(value) else [value]
        return list(dict.fromkeys(_scalar(str(item), int in kinds) for item in items))

    @classmethod
    def _explain(cls, error: ErrorDetails) -> str:
        details = error.get("ctx", {})
        if not error["loc"]:  # a rule that ties several together has its own sentence
            return str(details["error"])
        name = cls.called.format(error["loc"][0])
        if error["type"] == "missing":
            return f"{name} has no default for this data set. Give it a value."
        if error["type"] == "too_short":
            return f"{name} is an empty list. Name at least one value, or leave it out."
        if error["type"] == "too_long":
            return f"{name} has more than {details['max_length']:,} values. Use fewer."
        details = {
            key: int(cell) if isinstance(cell, float) and cell % 1 == 0 else cell
            for key, cell in {**details, "given": error["input"]}.items()
        }
        must_be = _MUST_BE.get(error["type"], "valid").format(**details)
        return (
            f"{name} is '{details['given']}', but must be {must_be}." if must_be else f"{name} needs a value."
        )


def checked(name: str, value: Any, kind: Any) -> Any:
    """One value as `kind`, where that is known only as the program runs."""
    one: Any = create_model("One", __base__=Declared, value=(kind, ...))
    one.called = name
    return one.parse({"value": value}).value


def one_of(*choices: str) -> Any:
    return Literal[choices]


def require_known(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            close = get_close_matches(str(name), known, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(sorted(known))}."
            raise SurvhouseError(f"Unknown setting {name!r}. {hint}")


def _kinds_in(annotation: Any) -> Iterator[Any]:
    yield annotation
    for inner in get_args(annotation):
        yield from _kinds_in(inner)


def _is_many(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str)


def _scalar(value: Any, is_whole: bool) -> Any:
    """As text, so that `true` is no number. A whole number may be written like 1e3."""
    if _is_many(value):
        return value
    text = str(value).strip()
    with suppress(ValueError):
        return float(text) if is_whole and not text.isdigit() else text
    return text
