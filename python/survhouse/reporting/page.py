"""Write the page, and a folder beside it with each figure and table."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from tqdm import tqdm

from survhouse.outputs import claimed_folder, commit, file_names_in
from survhouse.reporting.canvas import house_style
from survhouse.reporting.cohort import Cohort
from survhouse.reporting.exhibits import Chart, Exhibit
from survhouse.reporting.methods import DATASETS
from survhouse.reporting.privacy import FEWEST

_CONTENTS = "contents.txt"  # lets the next report remove what it no longer has, and nothing of the user's


def write_page(out: Path, cohort: Cohort, exhibits: Iterable[tuple[str, Exhibit]]) -> None:
    templates = Environment(
        loader=PackageLoader("survhouse.reporting", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    with claimed_folder(out.parent, wait_seconds=60) as (parent, stage), house_style():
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
        (files / _CONTENTS).write_text("\n".join([*file_names_in(files), ""]))
        earlier = parent / files.name / _CONTENTS
        stale = earlier.read_text().split() if earlier.is_file() else []
        commit(parent, removing=[f"{files.name}/{Path(name).name}" for name in stale])
