"""The errors that users can act on."""

from importlib.util import find_spec


class SurvhouseError(ValueError):
    """Bad input or a failed step. The message names the cause and the remedy, and quotes no patient row."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command if an optional dependency is absent."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise SurvhouseError(
            f"This needs {' and '.join(missing)}. In your clone of survhouse, run: pip install '.[{extra}]'"
        )
