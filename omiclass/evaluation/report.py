"""The report on an evaluation. Its words are in `reports/validation.html`."""

import pandas as pd

from omiclass.estimators.summary import rounded
from omiclass.evaluation.figure import PANELS, draw_ranking
from omiclass.evaluation.results import Evaluation
from omiclass.reports import write_page
from rbase_py.plumbing.files import FilePath
from rbase_py.semantics.graphics import new_figure

_MOST_FEATURES = 25
_MOST_IN_A_COLUMN = 8
"""The table of calls for more classes takes the whole width of the page."""


def write_validation(result: Evaluation, path: FilePath) -> None:
    """One page on all the methods, with the best one in detail."""
    if result.settings is None or result.importances is None:
        raise ValueError("This result is from an earlier release; run evaluate again for a report.")
    method, figures = result.overall.index[0], {"Methods": new_figure(4.6, 4, for_file=True)}
    draw_ranking(figures["Methods"].add_subplot(), result)
    for title, draw in PANELS.items():
        wide = title == "Calls" and result.scores.shape[1] > _MOST_IN_A_COLUMN
        figures[title] = new_figure(*((9, 8) if wide else (4.6, 4)), for_file=True)
        draw(figures[title].add_subplot(), result, method)
    columns = {"importance": result.importances, "frequency": result.selection_frequency}
    features = pd.DataFrame({name: table[method] for name, table in columns.items()})
    signature = features[features["importance"] > 0].nlargest(_MOST_FEATURES, "importance")
    values = {"result": result, "method": method, "figures": figures}
    write_page("validation.html", path, **values, signature=signature.rename(rounded))
