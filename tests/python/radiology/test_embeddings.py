"""Report vectors against the model run by hand, and the cache that keeps them."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from fake_warehouse import write_warehouse
from survhouse import SurvhouseError, export
from survhouse.radiology.encoder import Encoder
from survhouse.radiology.model_files import fingerprint, loses_case, model_folder
from survhouse.tensors.preprocessing import Preprocessing

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SETTINGS = {"radiology_model": MODEL}
CLEAR, FLUID, TUBE = (
    "Lungs are clear.",
    "Large left pleural effusion.",
    "Tube é.",
)
WAREHOUSE = {
    "settings": {"radiology": True, "timeseries": False, "static": False, "num_windows": 1},
    "cohort": [(1, 1, 24, "train"), (2, 2, 24, "train"), (3, 3, 24, "val"), (4, 4, 24, "test")],
    "labels": [(stay, 24, 30.0, 1) for stay in (1, 2, 3, 4)],
    "reports": [(1, 24, CLEAR), (1, 24, FLUID), (2, 24, " \n"), (2, 24, None), (4, 24, TUBE)],
}


@pytest.fixture(scope="module")
def encoder():
    return Encoder(model_folder(MODEL), max_tokens=16, batch_size=4)


def by_hand(encoder, text):
    """One chunk at a time, with no padding."""
    tokenizer = encoder.tokenizer
    ids = tokenizer.encode(text, add_special_tokens=False)
    chunks = [
        [tokenizer.cls_token_id, *ids[i : i + 14], tokenizer.sep_token_id] for i in range(0, len(ids), 14)
    ]
    with torch.no_grad():
        states = [encoder.model(torch.tensor([c], device=encoder.model.device))[0][0] for c in chunks]
    return torch.cat(states).mean(dim=0).cpu().numpy()


def cached_texts(home):
    [path] = home.glob("embeddings/*.sqlite")
    assert path.stat().st_mode & 0o777 == 0o600
    return sqlite3.connect(path).execute("select count(*) - 1 from vectors").fetchone()[0]


def test_vector_is_the_mean_of_all_tokens_whatever_the_batch(encoder):
    texts = [CLEAR, FLUID * 5 + " Pneumothorax.", TUBE, FLUID, "[PAD] no change"]
    assert_allclose(encoder(texts), [by_hand(encoder, text) for text in texts], atol=1e-5)


def test_chunks_never_outgrow_the_model():
    chunks, owners = Encoder(model_folder(MODEL), max_tokens=4096, batch_size=4).chunks(
        ["no", "lung " * 1100]
    )
    assert [len(chunk) for chunk in chunks] == [3, 512, 512, 82]
    assert owners.tolist() == [0, 1, 1, 1]


def test_export_averages_reports_and_masks_rows_without_any(encoder, tmp_path):
    t = export("eicu", tmp_path / "out", SETTINGS, home=write_warehouse(tmp_path, **WAREHOUSE))
    assert_allclose(t.train.rad[0], (by_hand(encoder, CLEAR) + by_hand(encoder, FLUID)) / 2, atol=1e-5)
    assert_allclose(t.test.rad[0], by_hand(encoder, TUBE), atol=1e-5)
    assert (t.train.rad_mask.tolist(), t.val.rad_mask.tolist()) == ([1, 0], [0])
    assert not t.train.rad[1].any()
    assert_array_equal(np.load(t.path / "x_train_radiology.npy"), t.train.rad)

    fitted = Preprocessing.load(t.path)
    assert_array_equal(fitted.apply("eicu", "test", home=tmp_path).rows.rad, t.test.rad)
    without = fitted.apply(
        "eicu", home=write_warehouse(tmp_path, **WAREHOUSE | {"settings": {"num_windows": 1}})
    )
    assert (without.absent, without.rows.rad.shape) == (["radiology"], (4, 384))


RUN = """
import os, signal, sys, survhouse
from survhouse.radiology.cache import VectorCache
add, calls = VectorCache.add, []
def add_or_die(*args):
    calls.append(add(*args))
    if len(calls) == 2:
        os.kill(os.getpid(), signal.SIGKILL)
VectorCache.add = add_or_die
survhouse.export("eicu", sys.argv[1] + "/out", {"radiology_model": sys.argv[2]}, home=sys.argv[1])
print("torch" in sys.modules)
"""


def test_killed_run_resumes_and_a_cached_one_needs_no_torch(tmp_path, monkeypatch):
    def run():
        return subprocess.run([sys.executable, "-c", RUN, tmp_path, MODEL], text=True, capture_output=True)

    write_warehouse(tmp_path, **WAREHOUSE)
    assert run().returncode == -signal.SIGKILL
    assert cached_texts(tmp_path) == 2
    encode, seen = Encoder.__call__, []
    monkeypatch.setattr(Encoder, "__call__", lambda self, texts: seen.extend(texts) or encode(self, texts))
    export("eicu", tmp_path / "out", SETTINGS, home=tmp_path)
    assert seen == [TUBE]
    assert run().stdout.splitlines()[-1] == "False"


def test_fingerprint_follows_content_not_place(tmp_path):
    folder = shutil.copytree(model_folder(MODEL), tmp_path / "copy")
    original = fingerprint(model_folder(MODEL), 512)
    assert fingerprint(model_folder(str(folder)), 512) == original
    assert fingerprint(folder, 128) != original
    with (folder / "model.safetensors").open("r+b") as file:
        file.seek(-4, 2)
        file.write(b"\0\0\0\0")
    assert fingerprint(folder, 512) != original


def test_code_in_a_model_folder_is_not_run(tmp_path):
    folder = shutil.copytree(model_folder(MODEL), tmp_path / "copy")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(SurvhouseError, match="never runs"):
        Encoder(folder, 512, 4)
    assert not (tmp_path / "ran").exists()


def test_older_layout_of_vocab_and_bin_and_missing_weights(tmp_path):
    from transformers import BertConfig, BertForPreTraining

    config = BertConfig(
        vocab_size=6, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    config.save_pretrained(tmp_path)
    weights = BertForPreTraining(config).state_dict()
    torch.save(weights, tmp_path / "pytorch_model.bin")
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nclear\n")
    encoder = Encoder(model_folder(str(tmp_path)), 1024, 4)
    assert encoder.chunks(["clear lungs"])[0] == [[2, 5, 1, 3]]
    assert encoder(["clear " * 600]).shape == (1, 8)

    del weights["bert.embeddings.word_embeddings.weight"], weights["cls.predictions.decoder.weight"]
    torch.save(weights, tmp_path / "pytorch_model.bin")
    with pytest.raises(SurvhouseError, match="not a whole text encoder"):
        Encoder(tmp_path, 512, 4)


@pytest.fixture
def cased_model(tmp_path):
    """As Bio_ClinicalBERT comes from the hub: a vocabulary with capitals, and no tokenizer settings."""
    from transformers import BertConfig, BertModel

    config = BertConfig(
        vocab_size=8, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    BertModel(config).save_pretrained(tmp_path / "model")
    (tmp_path / "model/vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nlungs\nLungs\nTube\n")
    return tmp_path / "model"


def test_a_cased_vocabulary_keeps_the_case(cased_model, tmp_path):
    lowering = Encoder(cased_model, 512, 4)
    assert lowering.chunks(["Lungs lungs"])[0] == [[2, 5, 5, 3]]
    copy = tmp_path / "copy"  # as for a closed network; this writes the lower-casing into its settings
    lowering.model.save_pretrained(copy)
    lowering.tokenizer.save_pretrained(copy)
    for folder in (cased_model, copy):
        assert loses_case(folder)
        assert Encoder(folder, 512, 4, restore_case=True).chunks(["Lungs lungs"])[0] == [[2, 6, 5, 3]]
    assert not loses_case(model_folder(MODEL))
    (cased_model / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    assert not loses_case(cased_model)


def test_lower_cased_vectors_are_kept_for_the_models_that_learned_from_them(cased_model, tmp_path):
    home, settings = write_warehouse(tmp_path / "home", **WAREHOUSE), {"radiology_model": str(cased_model)}
    lowered = export("eicu", tmp_path / "lowered", settings | {"radiology_case": "tokenizer"}, home=home)
    cased = export("eicu", tmp_path / "cased", settings, home=home)
    assert_allclose(cased.test.rad, Encoder(cased_model, 512, 4, restore_case=True)([TUBE]), atol=1e-5)
    assert not np.allclose(cased.test.rad, lowered.test.rad, atol=1e-3)
    saved = json.loads((lowered.path / "preprocessing.json").read_text())
    del saved["settings"]["radiology_case"]  # as release 0.1.0 wrote it
    (tmp_path / "earlier.json").write_text(json.dumps(saved))
    applied = Preprocessing.load(tmp_path / "earlier.json").apply("eicu", "test", home=home)
    assert_array_equal(applied.rows.rad, lowered.test.rad)


def test_folder_without_a_model(tmp_path):
    with pytest.raises(SurvhouseError, match="lacks config"):
        model_folder(str(tmp_path))
    with pytest.raises(SurvhouseError, match="is not a folder"):
        model_folder(str(tmp_path / "mistyped"))
