"""What each chart shows, and which records lie under any part of it.

To add a chart, write a function that measures it from a query, and list it in `registry`.
A new kind of chart also needs a `Chart` class here, and a way to draw it in `gui.charts.drawing`.
"""

from curator.charts.bars import Bars
from curator.charts.chart import Chart, Measure
from curator.charts.cloud import Cloud
from curator.charts.density import Density
from curator.charts.registry import class_column, derived_charts, feature_charts, layout_charts

__all__ = [
    "Bars",
    "Chart",
    "Cloud",
    "Density",
    "Measure",
    "class_column",
    "derived_charts",
    "feature_charts",
    "layout_charts",
]
