"""The settings of what is learned from training rows. docs/tensors.md explains them."""

from typing import Literal

from pydantic import ConfigDict, Field

from survhouse.settings.declared import Declared


class ExportSettings(Declared):
    model_config = ConfigDict(frozen=True)

    missingness_threshold: float = Field(default=0.01, ge=0, le=1)
    rare_category_threshold: float = Field(default=0.01, ge=0, le=1)
    top_n_codes: int = Field(default=500, ge=1, le=100_000)
    n_time_bins: int = Field(default=10, ge=2, le=10_000)
    discretisation_method: Literal["quantiles", "uniform"] = "quantiles"
    scaling_method: Literal["standard", "none"] = "standard"
    static_method: Literal["mean", "median"] = "mean"
    dynamic_method: Literal["zero", "forward_fill", "median"] = "zero"
    radiology_model: str = "emilyalsentzer/Bio_ClinicalBERT"
    radiology_batch_size: int = Field(default=32, ge=1, le=4096)
    radiology_max_tokens: int = Field(default=512, ge=8, le=100_000)
    radiology_case: Literal["vocabulary", "tokenizer"] = "vocabulary"
