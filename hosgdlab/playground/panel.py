"""Controls over a picture and its outcome in words, and the still that a saved notebook keeps."""

import base64
from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from hosgdlab.playground.dial import Dial
from hosgdlab.support import html
from hosgdlab.support.display import someone_is_watching

_HOW_TO_USE = "Drag a slider, or type in the box beside it."
_HOW_TO_REVIVE = (
    "This is a still picture. To bring the sliders back, run the cells above and then this one."
)


def menu(description: str, options: Sequence[Any], value: str, label_width: str = "7.5em") -> Any:
    """Return a menu that lines up with the dials."""
    return widgets.Dropdown(
        description=description,
        options=options,
        value=value,
        style={"description_width": label_width},
        layout={"width": "416px", "max_width": "100%", "margin": "2px"},
    )


def _lines(lines: Sequence[str], kind: str) -> str:
    return html.render("playground/lines.html", lines=lines, kind=kind) if lines else ""


class Panel:
    """What a notebook shows of a playground or an explorer.

    Widgets die with their kernel, so a second output holds a copy of the picture and the words.
    Its own style sheet hides it for as long as the widgets are alive.

    Attributes:
        image: the picture.
        message: the warnings above it.
        caption: the outcome below it.
    """

    def __init__(self, controls: Sequence[Any], width: int, when_to_rerun: str) -> None:
        self.image = widgets.Image(
            format="png", layout={"max_width": "100%", "width": f"{width}px"}
        )
        self.message, self.caption, self._help = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._outcome: Sequence[str] = ()
        self._warnings: Sequence[str] = ()
        self._still: Any = None
        self._advice = f"{_HOW_TO_USE} {when_to_rerun}"
        self._dials = [control for control in controls if isinstance(control, Dial)]
        for dial in self._dials:
            dial.observe(self._show_help, "complaint")
        rows = widgets.HBox(list(controls), layout={"flex_flow": "row wrap"})
        self._box = widgets.VBox([rows, self._help, self.message, self.image, self.caption])
        self._box.add_class("hosgdlab-panel")

    def update(self, png: bytes, outcome: Sequence[str], warnings: Sequence[str] = ()) -> None:
        """Show a new picture, with the lines that go below and above it."""
        self._outcome, self._warnings = outcome, warnings
        self.image.value = png
        self.caption.value = _lines(outcome, "outcome")
        self.message.value = _lines(warnings, "warning")
        self._show_help()
        if self._still is not None:
            self._still.update(self._still_bundle(), raw=True)

    def warn(self, warning: str) -> None:
        """Keep the picture and its outcome, and put a warning above them."""
        self.update(self.image.value, self._outcome, [warning])

    def show(self, text: str) -> None:
        """Display the widgets and their still. A batch run gets the picture and the words alone."""
        if not someone_is_watching():
            still = {"text/plain": text, "image/png": self._encoded_png()}
            display(still, raw=True, metadata={"alt": f"A still picture. {self._words()}"})
            display({"text/plain": self._words()}, raw=True)
            return
        self._box.add_class(f"hosgdlab-live-{self._box.model_id}")
        view = {"model_id": self._box.model_id, "version_major": 2, "version_minor": 0}
        display({"text/plain": "", "application/vnd.jupyter.widget-view+json": view}, raw=True)
        self._still = display(self._still_bundle(), raw=True, display_id=True)

    def _show_help(self, change: object = None) -> None:
        # A complaint takes the advice's place, so that the picture stays put while someone types.
        shown = [dial for dial in self._dials if dial.layout.display != "none"]
        complaints = [dial.complaint for dial in shown if dial.complaint]
        self._help.value = _lines(complaints, "complaint") or _lines([self._advice], "advice")

    def _encoded_png(self) -> str:
        return base64.b64encode(self.image.value).decode()

    def _words(self) -> str:
        return "\n".join([*self._warnings, *self._outcome])

    def _still_bundle(self) -> dict[str, str]:
        png = self._encoded_png()
        page = html.render(
            "playground/still.html",
            id=self._box.model_id,
            png=png,
            outcome=self._outcome,
            warnings=self._warnings,
            how_to_revive=_HOW_TO_REVIVE,
        )
        return {"text/plain": self._words(), "image/png": png, "text/html": page}
