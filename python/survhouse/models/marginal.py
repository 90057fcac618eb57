"""The baseline that every gain is measured from."""

from dataclasses import dataclass

import numpy as np

from survhouse.errors import SurvhouseError
from survhouse.metrics import aalen_johansen
from survhouse.models.protocol import Inputs, Rows, State, Task


@dataclass(frozen=True)
class AalenJohansen:
    """One curve for each cause and landmark, whatever the features."""

    uses_inputs = False

    def fit(self, task: Task, train: Rows, val: Rows) -> State:
        landmarks = np.unique(train.inputs.landmarks)
        curves = [
            aalen_johansen((train.durations[rows], train.events[rows]), task.times, causes=task.causes)
            for rows in train.inputs.landmarks == landmarks[:, None]
        ]
        return {"landmarks": landmarks, "curves": np.stack(curves)}

    def predict(self, task: Task, state: State, inputs: Inputs) -> np.ndarray:
        if len(unseen := np.setdiff1d(inputs.landmarks, state["landmarks"])):
            raise SurvhouseError(f"No training row reaches the landmark at {unseen[0]:g} h. Leave it out.")
        return state["curves"][np.searchsorted(state["landmarks"], inputs.landmarks)]
