"""The four kinds of figure. A head is centred on the origin, and its radius is about 1."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from curator.sample.pen import Box, Canvas, Pen, Point, arc, mix

LANDMARK_NAMES = ("left_eye", "right_eye", "nose", "left_mouth", "right_mouth")
FEET = 2.75  # How far below the centre of its head a figure stands.

_INK = "#2d2640"
_CREAM = "#fff4e4"
_BLUSH = "#f4777f"
_CLOTHES = ("#ef6351", "#f7b538", "#2a9d8f", "#3d7dd8", "#8661c1", "#f28fad", "#fdf3e1", "#5fb7d4")
_SKINS = ("#ffdcc0", "#f5c39b", "#dfa273", "#b97a50", "#935c3c")
_HAIRS = ("#2f2533", "#4d3028", "#7b4429", "#c8562d", "#e9b44c", "#3a3160")
_SIDES = (-1, 1)


@dataclass(frozen=True)
class Face:
    kind: str
    box: Box
    landmarks: tuple[Point, ...]
    tilt: float
    """In degrees, clockwise."""
    head: list[list[Point]]
    body: list[list[Point]]
    """Like `head`, the outline of each of its strokes."""


@dataclass(frozen=True)
class _Features:
    """Where the features go. Drawing and landmarks both read this, so they cannot disagree."""

    eye: Point  # The right one, as is the corner of the mouth.
    nose: float
    mouth: Point

    def points(self) -> list[Point]:
        (eye_x, eye_y) = self.eye
        (mouth_x, mouth_y) = self.mouth
        return [(-eye_x, eye_y), self.eye, (0, self.nose), (-mouth_x, mouth_y), self.mouth]


def draw_figure(canvas: Canvas, kind: str, centre: Point, radius: float, ground: str, random: Random) -> Face:
    draw_head, colours = _KINDS[kind]
    colour = random.choice(colours)
    Pen(canvas, centre, radius).ellipse(0, FEET - 0.03, 0.95, 0.16, mix(ground, _INK, 0.2))
    body = Pen(canvas, centre, radius)
    _body(body, kind, colour, random)
    tilt = random.uniform(-16, 16)
    head = Pen(canvas, centre, radius, tilt)
    features = draw_head(head, colour, random)
    landmarks = tuple(head.to_pixels(point) for point in features.points())
    return Face(kind, head.extent(), landmarks, tilt, head.strokes, body.strokes)


def _body(pen: Pen, kind: str, colour: str, random: Random) -> None:
    cloth = random.choice(_CLOTHES)
    trunk = cloth if kind == "person" else mix(colour, _INK, 0.07)
    limb = mix(trunk, _INK, 0.1)
    waving = random.choice((-1, 0, 1))
    if kind == "cat":
        pen.stroke(arc(0.5, 1.75, 0.62, 0.55, 90, -15, 12), 0.2, limb)
    for side in _SIDES:
        leg = "#55639e" if kind == "person" else limb
        pen.stroke([(side * 0.28, 2), (side * 0.29, FEET - 0.2)], 0.38, leg)
        pen.ellipse(side * 0.34, FEET - 0.11, 0.27, 0.14, _CREAM if kind in ("person", "cat") else leg)
        hand = (side * 1.12, 0.92) if side == waving else (side * 0.88, 1.82)
        pen.stroke([(side * 0.48, 1.28), hand], 0.3, limb)
        pen.disc(*hand, 0.17, colour)
    pen.slab((-0.63, 0.72, 0.63, 2.3), 0.25 if kind == "robot" else 0.5, trunk)
    if kind == "person":
        pen.ellipse(0, 0.92, 0.27, 0.25, mix(colour, _INK, 0.12))
        for y in (1.45, 1.7, 1.95)[: random.choice((0, 3))]:
            pen.stroke([(-0.42, y), (0.42, y)], 0.09, mix(cloth, _INK if cloth == "#fdf3e1" else _CREAM, 0.6))
    elif kind == "robot":
        pen.slab((-0.4, 1.25, 0.4, 1.9), 0.12, mix(colour, "#ffffff", 0.6))
        for x, light in zip((-0.22, 0, 0.22), _CLOTHES, strict=False):
            pen.disc(x, 1.45, 0.075, light)
        pen.stroke([(-0.24, 1.7), (0.24, 1.7)], 0.07, limb)
    else:
        pen.ellipse(0, 1.68, 0.39, 0.46, mix(colour, _CREAM, 0.65))
        pen.stroke([(0.3, 1.05), (0.4, 1.55)], 0.24, mix(cloth, _INK, 0.15))
        pen.stroke(arc(0, 0.75, 0.62, 0.3, 30, 150, 10), 0.28, cloth)


def _eyes_and_cheeks(pen: Pen, features: _Features, colour: str) -> None:
    x, y = features.eye
    for side in _SIDES:
        pen.ellipse(side * (x + 0.22), y + 0.3, 0.16, 0.11, mix(colour, _BLUSH, 0.5))
        pen.ellipse(side * x, y, 0.1, 0.125, _INK)
        pen.disc(side * x + 0.035, y - 0.045, 0.036, "#ffffff")


def _mouth(pen: Pen, features: _Features, random: Random) -> None:
    x, y = features.mouth
    if random.random() < 0.5:
        pen.stroke(arc(0, y, x, x * 0.6, 0, 180, 14), 0.055, _INK)
    else:
        pen.polygon(arc(0, y, x, x, 0, 180), "#6b2737")
        pen.ellipse(0, y + x * 0.7, x * 0.5, x * 0.26, _BLUSH)


def _person(pen: Pen, skin: str, random: Random) -> _Features:
    features = _Features(eye=(0.36, 0.06), nose=0.29, mouth=(0.24, 0.5))
    hair = random.choice(_HAIRS)
    style = random.choice(("short", "bob", "buns", "curls", "hat"))
    if style == "bob":
        pen.slab((-1.12, -0.4, 1.12, 0.88), 0.35, hair)
        pen.ellipse(0, -0.1, 1.12, 1.02, hair)
    elif style == "buns":
        for side in _SIDES:
            pen.disc(side * 0.78, -0.85, 0.34, hair)
    elif style == "curls":
        for x, y in arc(0, -0.08, 0.88, 0.86, 172, 368, 7):
            pen.disc(x, y, 0.33, hair)
    pen.ellipse(0, -0.16, 1, 0.92, hair)
    for side in _SIDES:
        pen.disc(side * 0.92, 0.18, 0.17, mix(skin, _BLUSH, 0.15))
    pen.ellipse(0, 0.06, 0.92, 0.9, skin)
    parting = random.uniform(-0.45, 0.45)
    fringe = arc(0.95, -0.66, 0.95 - parting, 0.52, 90, 180) + arc(-0.95, -0.66, 0.95 + parting, 0.52, 0, 90)
    pen.polygon(arc(0, -0.14, 0.99, 0.92, 180, 360) + fringe, hair)
    if style == "hat":
        wool = random.choice(_CLOTHES)
        pen.disc(0, -1.24, 0.18, _CREAM)
        pen.polygon(arc(0, -0.5, 0.97, 0.68, 180, 360), wool)
        pen.slab((-1.03, -0.66, 1.03, -0.36), 0.13, mix(wool, _INK, 0.15))
    _eyes_and_cheeks(pen, features, skin)
    if random.random() < 0.3:
        for side in _SIDES:
            x, y = features.eye
            for half in (0, 180):  # A closed stroke would show a gap where its ends overlap.
                pen.stroke(arc(side * x, y, 0.25, 0.24, half, half + 180), 0.045, _INK)
        pen.stroke([(-0.11, 0.02), (0.11, 0.02)], 0.045, _INK)
    pen.ellipse(0, features.nose, 0.085, 0.065, mix(skin, "#a8402f", 0.4))
    _mouth(pen, features, random)
    return features


def _cat(pen: Pen, fur: str, random: Random) -> _Features:
    features = _Features(eye=(0.43, -0.02), nose=0.22, mouth=(0.28, 0.42))
    stripe = mix(fur, "#5a3030", 0.3)
    for side in _SIDES:
        tip = [(side * x, y) for x, y in arc(0.8, -1.08, 0.1, 0.1, 235, 365, 6)]
        pen.polygon([(side * 0.15, -0.7), *tip, (side * 0.98, -0.2)], fur)
        pen.polygon([(side * 0.42, -0.7), (side * 0.78, -1), (side * 0.83, -0.45)], mix(fur, _BLUSH, 0.7))
    pen.ellipse(0, 0.05, 1.08, 0.9, fur)
    if random.random() < 0.7:
        for x, length in ((-0.22, 0.18), (0, 0.3), (0.22, 0.18)):
            pen.stroke([(x, -0.75), (x * 0.9, -0.75 + length)], 0.1, stripe)
    pen.ellipse(0, 0.45, 0.45, 0.33, mix(fur, "#ffffff", 0.75))
    _eyes_and_cheeks(pen, features, fur)
    x, y = features.mouth
    for side in _SIDES:
        pen.stroke(arc(side * x / 2, y, x / 2, 0.12, 0, 180, 10), 0.048, _INK)
        for root, tip_y in ((0.36, 0.28), (0.47, 0.54)):
            pen.stroke([(side * 0.74, root), (side * 1.18, tip_y)], 0.028, mix(fur, _INK, 0.6))
    pen.stroke([(0, features.nose), (0, y)], 0.048, _INK)
    pen.ellipse(0, features.nose, 0.1, 0.07, "#e2606f")
    return features


def _bear(pen: Pen, fur: str, random: Random) -> _Features:
    features = _Features(eye=(0.42, -0.12), nose=0.2, mouth=(0.21, 0.48))
    light = mix(fur, _CREAM, 0.7)
    for side in _SIDES:
        pen.disc(side * 0.74, -0.74, 0.35, fur)
        pen.disc(side * 0.75, -0.75, 0.19, mix(light, _BLUSH, 0.3))
    pen.ellipse(0, 0.02, 1.05, 0.95, fur)
    pen.ellipse(0, 0.4, 0.45, 0.4, light)
    _eyes_and_cheeks(pen, features, fur)
    pen.ellipse(0, features.nose, 0.16, 0.11, _INK)
    _mouth(pen, features, random)
    return features


def _robot(pen: Pen, metal: str, random: Random) -> _Features:
    features = _Features(eye=(0.38, -0.13), nose=0.15, mouth=(0.27, 0.33))
    trim = random.choice(_CLOTHES[:4])
    glow = random.choice(("#7ff0dc", "#ffe08a", "#9fdcff"))
    pen.stroke([(0, -0.7), (0, -1.1)], 0.08, mix(metal, _INK, 0.35))
    pen.disc(0, -1.14, 0.14, trim)
    pen.slab((-1.14, -0.25, 1.14, 0.35), 0.14, trim)
    pen.slab((-0.97, -0.8, 0.97, 0.88), random.uniform(0.3, 0.55), metal)
    pen.slab((-0.77, -0.55, 0.77, 0.66), 0.3, "#27304f")
    for side in _SIDES:
        pen.ellipse(side * features.eye[0], features.eye[1], 0.14, 0.17, glow)
        pen.disc(side * features.eye[0] + 0.04, features.eye[1] - 0.06, 0.045, "#ffffff")
    pen.disc(0, features.nose, 0.055, _BLUSH)
    x, y = features.mouth
    pen.stroke(arc(0, y, x, 0.16, 0, 180, 14), 0.07, glow)
    return features


_KINDS: dict[str, tuple[Callable[[Pen, str, Random], _Features], tuple[str, ...]]] = {
    "person": (_person, _SKINS),
    "cat": (_cat, ("#f59e42", "#a7abc0", "#fbe9d0", "#e9824a", "#8d8fa8")),
    "bear": (_bear, ("#a66a43", "#c58a52", "#8f5d41", "#d9a566")),
    "robot": (_robot, ("#dde5f0", "#a9d6dc", "#c9c3ee", "#f6d98b")),
}
KINDS = tuple(_KINDS)
LABELS = {kind: label for label, kind in enumerate(KINDS, start=1)}
