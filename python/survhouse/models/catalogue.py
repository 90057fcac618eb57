"""Models by name, and their options. A model's libraries are imported only when it is chosen."""

import re
import runpy
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from survhouse.errors import SurvhouseError, require_extra
from survhouse.models.protocol import Model
from survhouse.settings.declared import checked, one_of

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
_LIMITS: dict[str, dict[str, Any]] = {  # every other number must be above 0
    "dropout": {"ge": 0, "le": 0.95},
    "alpha": {"ge": 0, "le": 1},
    "sigma": {"ge": 0.02},  # below this, exp(1 / sigma) overflows
    "l1_ratio": {"ge": 1e-6, "le": 1},
    "weight_decay": {"ge": 0},
    "leaf_penalty": {"ge": 0},
    "leaves": {"ge": 2, "le": 100_000},
    "periods": {"ge": 1, "le": 100},
    "width": {"ge": 1, "le": 16_384},
    "layers": {"ge": 1, "le": 100},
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
    values = {key: _typed(key, value, defaults[key], name in MODELS) for key, value in options.items()}
    return replace(made, **values) if values else made  # type: ignore[type-var]


def name_of(model: str | Model) -> str:
    if isinstance(model, str):
        return model if model in MODELS else "own:" + model.rpartition(":")[2]
    return "own:" + (model if isinstance(model, type) else type(model)).__name__


def options_of(model: Model) -> dict[str, Any]:
    """A dataclass's plain fields. A network's backbone is its name, and so no option."""
    names: list[str] = [field.name for field in fields(model)] if is_dataclass(model) else []
    values = {name: getattr(model, name) for name in names}
    return {
        key: value
        for key, value in values.items()
        if isinstance(value, str | int | float) and key != "backbone"
    }


def split_settings(settings: Mapping[str, Any] | None) -> tuple[dict[str, Any], list[str]]:
    """The model's options, and the modalities that are switched off."""
    options = dict(settings or {})
    return options, [name for name in MODALITIES if not checked(name, options.pop(name, True), bool)]


def _typed(key: str, value: Any, default: Any, is_ours: bool) -> Any:
    """A value or its text, as the type of its default. A user's own model has no limits."""
    if isinstance(default, str):
        return checked(key, value, one_of(*LOSSES)) if is_ours and key == "loss" else str(value).strip()
    kind: Any = next(kind for kind in (bool, int, float) if isinstance(default, kind))
    limits = _LIMITS.get(key, {"gt": 0}) if is_ours else {"allow_inf_nan": True} if kind is float else {}
    return checked(key, value, Annotated[kind, Field(**limits)])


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
