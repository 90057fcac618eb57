"""Write results so that they are private, ignored by git, and never half-written."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def private_folder(path: str | Path) -> Path:
    """Create a folder that only its owner can read and git ignores. An existing one is left as it is."""
    path = Path(path)
    if not path.is_dir():
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (path / ".gitignore").write_text("*\n")
    return path


@contextmanager
def staged_files(out: str | Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `out` only if the block succeeds."""
    out = private_folder(out)
    stage = out / ".staging"
    shutil.rmtree(stage, ignore_errors=True)
    private_folder(stage)
    try:
        yield stage
        for file in sorted(stage.rglob("*")):
            if file.is_file() and file.name != ".gitignore":
                target = out / file.relative_to(stage)
                target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                file.chmod(0o600)
                file.replace(target)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
