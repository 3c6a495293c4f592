"""A scene with sliders."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from pca_exercises.figures.canvas import BLUE, show
from pca_exercises.figures.scene import Scene
from pca_exercises.figures.static import draw_scene
from pca_exercises.figures.svg import to_svg

# While the widget is alive it hides the still picture after it. Once the kernel is gone, so is
# this rule, and the picture shows again.
HIDE_STILL = (
    "<style>.jp-OutputArea-child:has(.pca-explorer) + .jp-OutputArea-child{display:none}</style>"
)


@dataclass(frozen=True)
class Slider:
    label: str
    low: float
    high: float
    start: float
    step: float = 1

    def widget(self) -> widgets.Widget:
        whole = isinstance(self.step, int)
        return (widgets.IntSlider if whole else widgets.FloatSlider)(
            value=self.start,
            min=self.low,
            max=self.high,
            step=self.step,
            description=self.label,
            style={"description_width": "130px", "handle_color": BLUE},
            layout={"width": "460px"},
        )


@dataclass(frozen=True)
class Explorer:
    """Shows `draw(**values)` for the sliders' values. Each button sets some of them."""

    draw: Callable[..., Scene]
    sliders: Mapping[str, Slider]
    alt: str
    buttons: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def widget(self) -> widgets.VBox:
        controls = {name: slider.widget() for name, slider in self.sliders.items()}
        picture = widgets.HTML()

        def redraw(_change: Any = None) -> None:
            scene = self.draw(**{name: control.value for name, control in controls.items()})
            picture.value = HIDE_STILL + to_svg(scene, self.alt)

        def button(label: str) -> widgets.Button:
            def set_values(_button: widgets.Button) -> None:
                for name, value in self.buttons[label].items():
                    controls[name].value = value

            made = widgets.Button(description=label)
            made.on_click(set_values)
            return made

        for control in controls.values():
            control.observe(redraw, "value")
        redraw()
        row = [*controls.values(), *map(button, self.buttons)]
        box = widgets.VBox([widgets.HBox(row, layout={"flex_flow": "row wrap"}), picture])
        return box.add_class("pca-explorer")

    def _ipython_display_(self) -> None:
        view = self.widget()._repr_mimebundle_()
        display({**view, "text/plain": "Run this cell to move the explorer."}, raw=True)
        start = {name: slider.start for name, slider in self.sliders.items()}
        show(draw_scene(self.draw(**start)), self.alt)
