"""Models by name, and their options. A model's libraries are imported only when it is chosen."""

import math
import re
import runpy
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from survhouse.errors import SurvhouseError, require_extra
from survhouse.models.protocol import Model

DEFAULT = "blend"
BACKBONES = ("mlp", "resnet", "gru", "transformer")
LOSSES = ("ipcw", "likelihood", "deephit")
MODALITIES = ("icd", "radiology")
# name: its module, its class, and the libraries that it needs
MODELS = {
    "blend": ("boosted", "Blend", ["lightgbm"]),
    "boosted": ("boosted", "Boosted", ["lightgbm"]),
    "aalen-johansen": ("marginal", "AalenJohansen", []),
    "cox": ("sksurv_models", "Cox", ["sksurv"]),
    "forest": ("sksurv_models", "Forest", ["sksurv"]),
    "deephit": ("pycox_models", "DeepHit", ["torch", "pycox"]),
    "deepsurv": ("pycox_models", "DeepSurv", ["torch", "pycox"]),
    **dict.fromkeys(BACKBONES, ("network", "Network", ["torch"])),
}
# Every other number must be above 0.
_RANGES = {
    "dropout": (0, 0.95),
    "alpha": (0, 1),
    "sigma": (0.02, math.inf),  # below this, exp(1 / sigma) overflows
    "l1_ratio": (1e-6, 1),
    "weight_decay": (0, math.inf),
    "leaf_penalty": (0, math.inf),
    "leaves": (2, 100_000),
    "periods": (1, 100),
    "width": (1, 16_384),
    "layers": (1, 100),
}


def create(model: str | Model, options: Mapping[str, Any]) -> Model:
    """A built-in model, the class in `FILE.py:Class`, or the given object, with these options set."""
    name = name_of(model)
    made = _instance(model) if isinstance(model, str) else model
    if isinstance(made, type) or not isinstance(made, Model):
        raise SurvhouseError(f"{name} is no model: give an object with the methods `fit` and `predict`.")
    defaults = options_of(made)
    if unknown := options.keys() - defaults.keys():
        raise SurvhouseError(
            f"{name} has no option {min(unknown)!r}. It has: {', '.join([*defaults, *MODALITIES])}."
        )
    values = {key: parse(key, value, defaults[key]) for key, value in options.items()}
    if name in MODELS:
        for key, value in values.items():
            _check(key, value)
    return replace(made, **values) if values else made  # type: ignore[type-var]


def name_of(model: str | Model) -> str:
    if isinstance(model, str):
        return model if model in MODELS else "own:" + model.rpartition(":")[2]
    return "own:" + (model if isinstance(model, type) else type(model)).__name__


def options_of(model: Model) -> dict[str, Any]:
    """A dataclass's plain fields. A network's backbone is its name, and so no option."""
    values = {name: getattr(model, name) for name in _field_names(model)}
    return {
        key: value
        for key, value in values.items()
        if isinstance(value, str | int | float) and key != "backbone"
    }


def split_settings(settings: Mapping[str, Any] | None) -> tuple[dict[str, Any], list[str]]:
    """The model's options, and the modalities that are switched off."""
    options = dict(settings or {})
    return options, [name for name in MODALITIES if not parse(name, options.pop(name, True), True)]


def parse(key: str, value: Any, default: Any) -> Any:
    """A value or its text, as the type of its default."""
    text = str(value).strip()
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[text.lower()]
        return type(default)(text)
    except (KeyError, ValueError):
        kind = {bool: "true or false", int: "a whole number"}.get(type(default), "a number")
        raise SurvhouseError(f"{key} must be {kind}, not {value!r}.") from None


def _field_names(model: object) -> list[str]:
    return [field.name for field in fields(model)] if is_dataclass(model) else []


def _check(key: str, value: Any) -> None:
    if key == "loss" and value not in LOSSES:
        raise SurvhouseError(f"loss must be one of {', '.join(LOSSES)}, not {value!r}.")
    if key in _RANGES:
        low, high = _RANGES[key]
        if not (low <= value <= high and math.isfinite(value)):
            allowed = f"from {low:g} to {high:g}" if high < math.inf else f"at least {low:g}"
            raise SurvhouseError(f"{key} must be {allowed}, not {value}.")
    elif not isinstance(value, str) and not 0 < value < math.inf:
        raise SurvhouseError(f"{key} must be above 0, not {value}.")


def _instance(name: str) -> Any:
    if name in MODELS:
        module, kind, libraries = MODELS[name]
        require_extra("models", *libraries)
        try:
            made = getattr(import_module(f"survhouse.models.{module}"), kind)
        except OSError as error:  # LightGBM's wheels do not hold the OpenMP library
            if not re.search(r"libg?omp", str(error)):
                raise
            raise SurvhouseError(
                f"The model {name} needs the OpenMP library, which is not installed. On macOS, run: "
                "brew install libomp. On Debian or Ubuntu: apt install libgomp1."
            ) from error
        return made(backbone=name) if name in BACKBONES else made()
    file, _, kind = name.rpartition(":")
    if not file.endswith(".py"):
        raise SurvhouseError(f"There is no model {name!r}. Choose {', '.join(MODELS)}, or FILE.py:Class.")
    if not Path(file).expanduser().is_file():
        raise SurvhouseError(f"There is no file {file}, which should define the model {kind}.")
    defined = runpy.run_path(str(Path(file).expanduser()))
    if kind not in defined:
        raise SurvhouseError(f"{file} defines no class named {kind}.")
    return defined[kind]()
