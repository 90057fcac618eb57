"""Treatments follow the physiology, and say nothing of the outcome before the landmark."""

from dataclasses import replace

import numpy as np
import pytest

from survhouse.synthetic.measurements import Chunk
from survhouse.synthetic.mimiciv import POPULATION
from survhouse.synthetic.patients import DAY, simulate
from survhouse.synthetic.physiology import INDEX
from survhouse.synthetic.treatments import treat

STAYS = simulate(np.random.default_rng(0), POPULATION, 1500)


def treated(stays):
    return treat(Chunk(np.random.default_rng(1), POPULATION, stays, 0))


@pytest.mark.parametrize(
    ("treatment", "measurement", "sign"),
    [
        ("pressors", "map", -1),
        ("ventilation", "spo2", -1),
        ("ventilation", "gcs_eye", -1),
        ("dialysis", "creatinine", 1),
        ("antibiotics", "temperature", 1),
        ("cultures", "temperature", 1),
    ],
)
def test_the_treated_are_sicker(treatment, measurement, sign):
    is_treated = np.isin(np.arange(len(STAYS)), getattr(treated(STAYS), treatment).stay)
    level = sign * STAYS.levels[:, INDEX[measurement]]
    assert level[is_treated].mean() - level[~is_treated].mean() > 0.6


def test_urine_falls_as_creatinine_rises():
    stay, _, millilitres = treated(STAYS).urine
    assert np.corrcoef(millilitres, STAYS.levels[stay, INDEX["creatinine"]])[0, 1] < -0.3


def test_a_coming_death_starts_no_treatment_before_the_landmark():
    living, dying = (treated(replace(STAYS, died=np.full(len(STAYS), died))) for died in (False, True))
    for name in ("pressors", "ventilation", "dialysis", "antibiotics"):
        starts = [set(zip(*getattr(given, name)[:2], strict=True)) for given in (living, dying)]
        assert min(minute for _, minute in starts[0] ^ starts[1]) > DAY
