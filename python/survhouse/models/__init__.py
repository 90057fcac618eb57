"""Models that turn an export into cumulative incidence. Write your own against `Model`."""

from survhouse.models.protocol import Inputs, Model, Rows, State, Task
from survhouse.models.table import as_table

__all__ = ["Inputs", "Model", "Rows", "State", "Task", "as_table"]
