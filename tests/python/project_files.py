"""Copies of the dbt project to tamper with, and the bytes of an export."""

import hashlib
import json
import shutil

from survhouse.settings.project import PACKAGE_DIR


def copy_project(folder, edits=()):
    """A copy of the dbt project, with each (file, old text, new text) edit made."""
    for name in ("models", "macros", "seeds", "tests/generic"):
        shutil.copytree(PACKAGE_DIR / name, folder / name)
    for name in ("dbt_project.yml", "profiles.yml", ".gitignore"):
        shutil.copy(PACKAGE_DIR / name, folder)
    for name, old, new in edits:
        [path] = folder.glob(f"*/**/{name}")
        text = path.read_text(encoding="utf-8")
        assert old in text, f"{name} no longer holds {old!r}: make the same change to what replaced it"
        path.write_text(text.replace(old, new), encoding="utf-8")
    return folder


def digests(out):
    """A hash of each file of an export. The manifest's is of all but where the raw files were."""
    files = {path.relative_to(out).as_posix(): path for path in out.rglob("*") if path.is_file()}
    contents = {name: path.read_bytes() for name, path in files.items() if not name.startswith(".")}
    manifest = json.loads(contents["manifest.json"])
    del manifest["inputs"], manifest["settings"]["raw_dir"], manifest["settings"]["files"]
    contents["manifest.json"] = json.dumps(manifest).encode()
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def changed_files(first, second):
    return {name for name, _ in digests(first).items() ^ digests(second).items()}
