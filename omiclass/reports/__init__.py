"""Writing a report: one HTML page with no scripts, which fetches nothing.

The pages' words and layout are in the templates beside this file. Jinja2 escapes every value.
"""

from __future__ import annotations

import base64
import io
import math
import platform
from importlib.metadata import version
from typing import TYPE_CHECKING

import jinja2

import omiclass
from rbase_py.plumbing.files import FilePath, whole_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LIBRARIES = ("NumPy", "SciPy", "pandas", "scikit-learn")


def write_page(template: str, path: FilePath, **values: object) -> None:
    """Fill in a template. The file is written whole or not at all."""
    loader = jinja2.PackageLoader(__name__, ".")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters.update(number=_number, image=_image)
    versions = {"omiclass": omiclass.__version__, "Python": platform.python_version()}
    versions |= {name: version(name) for name in _LIBRARIES}
    page = pages.get_template(template).render(values, versions=versions)
    with whole_file(path) as draft:
        draft.write_bytes(page.encode())


def _number(value: float | None, form: str = ".2f") -> str:
    return "\N{EN DASH}" if value is None or math.isnan(value) else format(value, form)


def _image(figure: Figure) -> str:
    """The figure as an address that holds it."""
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
