"""Flat shapes in a moved, scaled and turned frame, on a canvas that smooths their edges."""

import math
from collections.abc import Sequence
from itertools import chain, pairwise

from PIL import Image, ImageColor, ImageDraw

WIDTH = 640
HEIGHT = 480

Point = tuple[float, float]
Box = tuple[float, float, float, float]

# Pillow does not antialias, so we draw large and shrink.
_OVERSAMPLING = 3


def mix(first: str, second: str, share: float) -> str:
    """The colour that lies `share` of the way from the first to the second."""
    channels = zip(ImageColor.getrgb(first), ImageColor.getrgb(second), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in channels)


def arc(x: float, y: float, rx: float, ry: float, start: float, end: float, steps: int = 24) -> list[Point]:
    """Points on an ellipse. Degrees run clockwise from three o'clock."""
    angles = (math.radians(start + (end - start) * step / steps) for step in range(steps + 1))
    return [(x + rx * math.cos(angle), y + ry * math.sin(angle)) for angle in angles]


class Canvas:
    def __init__(self) -> None:
        self._image = Image.new("RGB", (WIDTH * _OVERSAMPLING, HEIGHT * _OVERSAMPLING))
        self._draw = ImageDraw.Draw(self._image)

    def fill(self, points: Sequence[Point], colour: str) -> None:
        self._draw.polygon([(x * _OVERSAMPLING, y * _OVERSAMPLING) for x, y in points], fill=colour)

    def fade(self, top: str, bottom: str, until: int) -> None:
        """Cover everything with a gradient that reaches its second colour at row `until`."""
        band = 6
        for y in range(0, HEIGHT, band):
            rows = (0, y * _OVERSAMPLING, self._image.width, (y + band) * _OVERSAMPLING)
            self._image.paste(mix(top, bottom, min(y / until, 1)), rows)

    def picture(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)


class Pen:
    """Draws in its own frame, and remembers the pixels that it covered."""

    def __init__(self, canvas: Canvas, origin: Point = (0, 0), scale: float = 1, tilt: float = 0) -> None:
        self.canvas = canvas
        self._origin = origin
        self._cos = scale * math.cos(math.radians(tilt))
        self._sin = scale * math.sin(math.radians(tilt))
        self.strokes: list[list[Point]] = []
        """The outline of all that it has drawn, in pixels."""

    def to_pixels(self, point: Point) -> Point:
        x, y = point
        left, top = self._origin
        return left + x * self._cos - y * self._sin, top + x * self._sin + y * self._cos

    def extent(self) -> Box:
        xs, ys = zip(*chain.from_iterable(self.strokes), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def polygon(self, points: Sequence[Point], colour: str) -> None:
        pixels = [self.to_pixels(point) for point in points]
        self.strokes.append(pixels)
        self.canvas.fill(pixels, colour)

    def ellipse(self, x: float, y: float, rx: float, ry: float, colour: str) -> None:
        radius_pixels = max(rx, ry) * math.hypot(self._cos, self._sin)
        self.polygon(arc(x, y, rx, ry, 0, 360, steps=4 * int(2 + 2 * math.sqrt(radius_pixels))), colour)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        self.ellipse(x, y, radius, radius, colour)

    def slab(self, box: Box, radius: float, colour: str) -> None:
        """A rectangle with round corners."""
        left = box[0] + radius
        top = box[1] + radius
        right = box[2] - radius
        bottom = box[3] - radius
        corners = [(right, bottom, 0), (left, bottom, 90), (left, top, 180), (right, top, 270)]
        steps = 8 if radius else 1
        self.polygon([p for x, y, a in corners for p in arc(x, y, radius, radius, a, a + 90, steps)], colour)

    def stroke(self, points: Sequence[Point], width: float, colour: str) -> None:
        """A line with round ends, straight or gently curved."""
        radius = width / 2
        headings = [math.degrees(math.atan2(b[1] - a[1], b[0] - a[0])) for a, b in pairwise(points)]
        inner = zip(points[1:-1], headings[1:], strict=True)
        sides = [arc(x, y, radius, radius, heading - 90, heading + 90, 1) for (x, y), heading in inner]
        first = arc(*points[0], radius, radius, headings[0] + 90, headings[0] + 270, 10)
        last = arc(*points[-1], radius, radius, headings[-1] - 90, headings[-1] + 90, 10)
        self.polygon(first + [side[0] for side in sides] + last + [side[1] for side in sides[::-1]], colour)
