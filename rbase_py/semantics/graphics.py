"""R's graphical parameters in matplotlib's terms. matplotlib loads on first use."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.messages import a_few

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, FigureBase

CLASS_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
"""Okabe and Ito's colours, which stay apart under colour blindness."""

_R_PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
_R_COLOURS = {"tan3": "#CD853F", "slategray3": "#9FB6CD", "slategrey3": "#9FB6CD"}
_PCH_MARKERS = "so^+xDv" + "s*DoXsos" + "so^Do." + "osD^v"  # Hollow, compound, solid, filled.
_SETTERS = {"main": "title", "xlab": "xlabel", "ylab": "ylabel", "xlim": "xlim", "ylim": "ylim"}
_LEGEND_POSITIONS = {
    "topleft": "upper left",
    "top": "upper center",
    "topright": "upper right",
    "left": "center left",
    "center": "center",
    "right": "center right",
    "bottomleft": "lower left",
    "bottom": "lower center",
    "bottomright": "lower right",
}


def new_figure(width: float = 6.0, height: float = 4.5, *, for_file: bool = False) -> Figure:
    """Open a figure that `plt.show()` can show, or one `for_file` that pyplot does not hold."""
    if for_file:
        from matplotlib.figure import Figure

        return Figure(figsize=(width, height), layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def panel(ax: Axes | None, width: float = 6.0, height: float = 4.5) -> tuple[Figure, Axes]:
    """The caller's axes, or new ones, with their figure."""
    if ax is None:
        ax = new_figure(width, height).add_subplot()
    return ax.figure.figure, ax


def decorate(ax: Axes, **given: Any) -> None:
    """Apply R's `main`, `xlab`, `ylab`, `xlim` and `ylim`, and refuse its other parameters."""
    if unknown := [name for name in given if name not in _SETTERS]:
        raise TypeError(
            f"This plot does not take {a_few(unknown)}. Of R's further arguments it takes "
            f"{', '.join(_SETTERS)}; change anything else on the Figure that it returns."
        )
    for name, value in given.items():
        if value is not None:
            ax.set(**{_SETTERS[name]: value if name.endswith("lim") else literal(value)})
    ax.spines[["top", "right"]].set_visible(False)


def legend(ax: Axes, handles: Sequence[Any], labels: Sequence[Any], position: str | None) -> None:
    """Add a legend at one of R's positions, or with None where there is most room."""
    if position is not None:
        position = _LEGEND_POSITIONS[as_choice(position, _LEGEND_POSITIONS, "legend_pos")]
    literal_legend(ax, handles, labels, loc=position or "best", fontsize="small")


def literal_legend(
    owner: Axes | FigureBase, handles: Sequence[Any], labels: Collection[object], **options: Any
) -> None:
    """Add a legend that shows its labels as they are. `options` are matplotlib's."""
    # Labels are set afterwards, as matplotlib hides an entry that starts with an underscore.
    box = owner.legend(handles, ["-"] * len(labels), **options)
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set_text(literal(label))


def literal(text: object) -> str:
    """Keep a user's text from being read as matplotlib's mathematics."""
    return str(text).replace("$", r"\$")


def shorten(name: object, most: int = 30) -> str:
    """Cut a name to `most` characters. Long names often differ only at their ends."""
    text, half = str(name), most // 2
    return text if len(text) <= most else f"{text[: half - 1]}\N{HORIZONTAL ELLIPSIS}{text[-half:]}"


def colours(col: Any, count: int) -> list[Any]:
    """Recycle R's `col` to `count` colours: palette numbers, R names or matplotlib's colours.

    Without `col`, no colour repeats.
    """
    from matplotlib import colormaps
    from matplotlib.colors import is_color_like

    if col is None and count > len(CLASS_COLOURS):
        return [colormaps["turbo"](at / (count - 1)) for at in range(count)]
    if col is None:
        return list(CLASS_COLOURS[:count])
    is_rgb = isinstance(col, tuple) and any(isinstance(part, float) for part in col)
    chosen = [_colour(one) for one in _recycle([col] if is_rgb else col, count, "col")]
    for colour in chosen:
        if not is_color_like(colour):
            raise ValueError(f"col holds {colour!r}; give a matplotlib colour, such as '#CD853F'.")
    return chosen


def markers(pch: Any, count: int) -> list[dict[str, Any]]:
    """Recycle R's `pch` to `count` sets of arguments for `Axes.plot`."""
    styles = []
    for code in _recycle(pch, count, "pch"):
        if isinstance(code, str):  # One letter or digit is drawn as itself.
            marker, fill = f"${code}$" if len(code) == 1 and code.isalnum() else code, "full"
        elif code in range(len(_PCH_MARKERS)):
            marker, fill = _PCH_MARKERS[int(code)], "full" if 15 <= code <= 20 else "none"
        else:
            raise ValueError(f"pch holds {code!r}; give a code from 0 to 25, or one character.")
        styles.append({"marker": marker, "fillstyle": fill, "linestyle": "none"})
    return styles


def _colour(colour: Any) -> Any:
    if isinstance(colour, Integral):
        return _R_PALETTE[(int(colour) - 1) % len(_R_PALETTE)] if colour else "none"
    if not isinstance(colour, str):
        return colour
    if grey := re.fullmatch(r"gr[ae]y(\d{1,2}|100)", colour):
        return str(int(grey[1]) / 100)
    return _R_COLOURS.get(colour, colour)


def _recycle(values: Any, count: int, argument: str) -> list[Any]:
    values = [values] if isinstance(values, str | Integral | float) else list(values)
    if not values:
        raise ValueError(f"{argument} is empty; give at least one value.")
    return [values[i % len(values)] for i in range(count)]
