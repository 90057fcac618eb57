"""Arguments that several commands share."""

import argparse


def add_set_option(parser: argparse.ArgumentParser, example: str) -> None:
    """`--set KEY=VALUE`, repeatable; `dict(args.set)` gives the settings."""
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=_assignment,
        metavar="KEY=VALUE",
        help=f"change a setting, such as {example}; repeatable",
    )


def add_study_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--study", metavar="NAME", help="the study to read, if it was built with --set study=NAME"
    )


def _assignment(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    if not value.lstrip().startswith(("[", "{")):
        return key.strip(), value  # whoever owns the setting knows its type
    import yaml

    try:
        return key.strip(), yaml.load(value, yaml.BaseLoader)
    except yaml.YAMLError:
        raise argparse.ArgumentTypeError(f"{key}: write a list as [a, b] and a map as {{a: b}}") from None


def add_raw_options(parser: argparse.ArgumentParser) -> None:
    """What `run` and `check` share: a data set, its files and its settings."""
    parser.add_argument("dataset", help="mimiciv, eicu, mcmed, custom or meds")
    parser.add_argument("--raw", metavar="DIR", help="the folder of raw files, as downloaded")
    parser.add_argument("--preset", metavar="NAME", help="survbench: the tasks of the SurvBench paper")
    parser.add_argument("--config", metavar="FILE", help="a YAML file of settings, ours or SurvBench's")
    add_set_option(parser, "outcome=death_or_discharge or landmark_hours=12,24")
