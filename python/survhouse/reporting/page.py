"""Write the page, and a folder beside it with each figure and table."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from tqdm import tqdm

from survhouse.overwriting import results_folder
from survhouse.reporting.canvas import house_style
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.exhibits import Chart, Exhibit
from survhouse.reporting.methods import DATASETS
from survhouse.reporting.privacy import FEWEST


def write_page(out: Path, cohort: Cohort, exhibits: Iterable[tuple[str, Exhibit]]) -> None:
    templates = Environment(
        loader=PackageLoader("survhouse.reporting", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    with (
        results_folder(out.parent, f"report {out.name}", [out.name], wait_seconds=60) as stage,
        house_style(),
    ):
        files = stage / f"{out.stem}_files"
        files.mkdir()
        sections, images = defaultdict(list), {}
        for section, exhibit in tqdm(
            exhibits, "Writing the report", unit=" parts", delay=2, leave=False, disable=None
        ):
            sections[section].append(exhibit)
            if not isinstance(exhibit, str):
                exhibit.save(files)
            if isinstance(exhibit, Chart):
                images[exhibit.name] = b64encode((files / f"{exhibit.name}.svg").read_bytes()).decode()
        dataset = cohort.tensors.manifest["dataset"]
        page = templates.get_template("page.html.jinja").render(
            dataset=DATASETS.get(dataset, dataset),
            cohort=cohort,
            sections=sections,
            images=images,
            fewest=FEWEST,
        )
        (stage / out.name).write_text(page, encoding="utf-8")
