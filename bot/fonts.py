"""Finds installed fonts for the characters of a chart that matplotlib's own font lacks."""

import logging
from contextlib import suppress

from matplotlib import font_manager, get_cachedir
from matplotlib.figure import Figure
from matplotlib.text import Text

log = logging.getLogger(__name__)


def add_fallback_fonts(figure: Figure) -> None:
    texts = figure.findobj(Text)
    characters = {char for text in texts for char in text.get_text() if char.isprintable()}
    missing = characters - _drawn_by(font_manager.findfont("DejaVu Sans"), characters)
    families = ["DejaVu Sans"]
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        regular = font.style == "normal" and font.weight in (400, 500)
        # Last Resort has a box for every character.
        usable = regular and not font.name.lstrip(".").startswith("Last")
        if missing and usable and (found := _drawn_by(font.fname, missing)):
            families.append(font.name)
            missing -= found
    for text in texts:
        text.set_fontfamily(families)
    if missing:
        log.warning(
            "No installed font has %s, so the chart shows boxes. Install one that does, such as "
            "Noto, and delete matplotlib's list of fonts in %s.",
            " ".join(sorted(missing)[:10]),
            get_cachedir(),
        )


def _drawn_by(path: str, characters: set[str]) -> set[str]:
    # The list is cached, so it can name a font that has since been removed.
    with suppress(OSError, RuntimeError):
        font = font_manager.get_font(path)
        return {char for char in characters if font.get_char_index(ord(char))}
    return set()
