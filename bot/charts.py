"""Charts, as PNG bytes. Each call has a figure of its own, so any thread may draw one."""

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from markov.results import Stats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE = "#3b6ea8"

# Figures share matplotlib's font cache, which two threads may not use at once.
_drawing = threading.Lock()


def stats_chart(stats: Stats) -> bytes:
    """For each order: n-gram types, contexts, the share of possible n-grams, and memory."""
    rows = stats.orders.values()
    panels: list[tuple[str, list[float], Callable[[float], str]]] = [
        ("N-gram types", [row.types for row in rows], _short),
        ("Contexts", [row.contexts for row in rows], _short),
        ("Share of the possible n-grams", [row.share_of_possible for row in rows], "{:.1g}".format),
        ("Memory for the counts, bytes", [row.memory_bytes for row in rows], _short),
    ]
    with drawing(9, 6) as figure:
        figure.suptitle(
            f"{stats.messages:,} messages, {stats.tokens:,} tokens, {stats.vocabulary:,} distinct"
        )
        for place, (title, values, label) in enumerate(panels, 1):
            axes = order_axes(figure.add_subplot(2, 2, place), title)
            # The share falls by orders of magnitude, which only a log scale can show.
            log = "Share" in title and any(values)
            bars = axes.bar(list(stats.orders), values, color=BLUE, log=log)
            if len(values) <= 10:
                axes.bar_label(bars, [label(value) for value in values], padding=2, fontsize=9)
                axes.set_yticks([])
                axes.spines["left"].set_visible(False)
            axes.minorticks_off()
            axes.margins(y=0.15)
        return png(figure)


@contextmanager
def drawing(width: float, height: float) -> Iterator["Figure"]:
    """A new figure, in inches. matplotlib is slow to import, so it waits until now."""
    with _drawing:
        from matplotlib.figure import Figure

        yield Figure((width, height), dpi=110, layout="constrained")


def order_axes(axes: "Axes", title: str) -> "Axes":
    axes.set_title(title, loc="left", fontsize=11)
    axes.set_xlabel("order")
    axes.locator_params("x", integer=True, min_n_ticks=1)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def png(figure: "Figure") -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def _short(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= 0.9995 * size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:g}"
