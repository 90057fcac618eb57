"""From raw hospital records to survival tensors, models and scores. Each command is a function here."""

from importlib import import_module
from typing import Any

from survhouse.errors import SurvhouseError

# Imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "init": "new_study",
    "synth": "synthetic",
    "check": "warehouse.check",
    "build": "warehouse.build",
    "sql": "warehouse.query",
    "inputs": "spark.layer",
    "export": "exporting",
    "load": "tensors.load",
    "run": "pipeline",
    "train": "models.training",
    "sweep": "models.sweep",
    "predict": "models.predicting",
    "evaluate": "evaluation",
    "report": "reporting",
}

__all__ = ["SurvhouseError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'survhouse' has no attribute {name!r}")
    return getattr(import_module(f"survhouse.{_HOMES[name]}"), name)
