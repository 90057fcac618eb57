"""Diagnosis codes and radiology reports, which carry some of the signal."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from survhouse.synthetic.measurements import Chunk, Instants
from survhouse.synthetic.patients import HOUR, expand
from survhouse.synthetic.text import either, join

# ICD-9 and ICD-10. The first rows are the conditions that raise the hazards.
_DIAGNOSES = [
    ("4280", "I509", "Heart failure"),
    ("5859", "N189", "Chronic kidney disease"),
    ("1977", "C787", "Cancer that has spread to the liver"),
    ("5715", "K7460", "Cirrhosis of the liver"),
    ("4019", "I10", "Essential hypertension"),
    ("2724", "E785", "Raised blood lipids"),
    ("25000", "E119", "Type 2 diabetes without complications"),
    ("0389", "A419", "Sepsis of unknown cause"),
    ("E8889", "W19XXXA", "Fall"),
    ("2779", "E8889", "Metabolic disorder"),  # the same string as the fall, in the other version
    *(
        (f"{i * 37 % 9000 + 1000}7", f"{'GHJLMRZ'[i % 7]}{i + 1000}", f"Invented disorder {i}")
        for i in range(900)
    ),
]
CODES = pa.array([code for row in _DIAGNOSES for code in row[:2]])
DESCRIPTIONS = pa.array([row[2] for row in _DIAGNOSES])

_ACUTE = [
    "New opacities in both lungs, concerning for pneumonia or ARDS.",
    "Severe pulmonary edema with large effusions, worse than before.",
    "Acute hemorrhage with mass effect. The team was told at once.",
    "Free air under the diaphragm, concerning for perforation.",
]
_CALM = [
    "No acute abnormality.",
    "The lungs are clear, with no effusion or pneumothorax.",
    "Stable appearance, with mild degenerative change.",
    'Unchanged from the study labelled ""baseline"". No acute disease.',
]
_PARTS = ["heart", "aorta", "trachea", "left hilum", "right hilum", "spine", "diaphragm", "chest wall"]
_STATES = [
    "is normal in size and outline",
    "is partly hidden, which limits the study",
    "looks as it did before",
]
_REMARKS = pa.array([f"The {part} {state}." for part in _PARTS for state in _STATES])
STUDIES = {
    "XR CHEST 1 VIEW": 5,
    "XR CHEST 2 VIEWS": 3,
    "CT CHEST, ABDOMEN AND PELVIS": 2,
    "CT HEAD": 2,
}


class Diagnoses(NamedTuple):
    owner: np.ndarray
    diagnosis: np.ndarray  # a row of DESCRIPTIONS
    icd10: np.ndarray

    @property
    def codes(self) -> pa.Array:
        return CODES.take(2 * self.diagnosis + self.icd10)


class Reports(NamedTuple):
    instants: Instants
    delay: np.ndarray
    impression: pa.Array  # not yet quoted


def diagnoses(chunk: Chunk, conditions: np.ndarray, mean_others: float | np.ndarray) -> Diagnoses:
    """Codes for each row of `conditions`: those, then others that say nothing of the outcome."""
    count, known = conditions.shape
    ill, condition = conditions.nonzero()
    owner, _ = expand(chunk.rng.poisson(mean_others, count))
    other = known + chunk.skewed_choice(len(_DIAGNOSES) - known, len(owner))
    owner, diagnosis = np.concatenate([ill, owner]), np.concatenate([condition, other])
    order = np.argsort(owner, kind="stable")
    return Diagnoses(owner[order], diagnosis[order], chunk.chance(0.6, count)[owner[order]])


def reports(chunk: Chunk, mean_later: float) -> Reports:
    """An imaged stay's first report is signed before the landmark. Later ones give the outcome away."""
    rng, stays = chunk.rng, chunk.stays
    landmark = int(chunk.population.hazards.landmark_hours * HOUR)
    stay, place = expand(stays.imaged + rng.poisson(mean_later, len(stays)))
    count, opening = len(stay), (place == 0) & stays.imaged[stay]
    minute = (rng.random(count) * np.where(opening, landmark // 2, stays.labs_end[stay])).astype(int)
    delay = rng.integers(landmark // 12, landmark // 2, count)
    delay = np.where(opening, delay, np.maximum(delay, landmark + delay - minute))
    grave = stays.cause[stay] == 3 if chunk.population.emergency else stays.died[stay]
    grave &= (stays.labs_end >= stays.event)[stay]  # not if a second stay could see the report
    acute = np.where(opening, stays.finding[stay], chunk.chance(np.where(grave, 0.7, 0.15), count))
    sentences = [
        pa.array(options).take(chunk.skewed_choice(len(options), count, 2)) for options in (_ACUTE, _CALM)
    ]
    return Reports(Instants(stay, minute), delay, join("1.", either(acute, *sentences), separator=" "))


def remarks(rng: np.random.Generator, count: int, sentences: int) -> pa.Array:
    """Lines of text that say nothing of the outcome."""
    chosen = rng.integers(len(_REMARKS), size=(sentences, count))
    return join(*map(_REMARKS.take, chosen), separator="\n")
