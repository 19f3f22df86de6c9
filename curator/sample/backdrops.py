"""The places where figures stand. Each ends in level ground at the horizon that it is given."""

import math
from dataclasses import dataclass
from random import Random

from curator.sample.pen import HEIGHT, WIDTH, Pen, arc, mix


@dataclass(frozen=True)
class Palette:
    sky: str
    haze: str
    light: str
    far: str
    ground: str
    night: bool = False

    def at(self, nearness: float) -> str:
        """The colour of land, from the distance (0) to the ground underfoot (1)."""
        return mix(self.far, self.ground, nearness)


PALETTES = (
    Palette("#6ec3ec", "#e3f6f5", "#fff3b0", "#9ad3bc", "#4fa772"),
    Palette("#f2858a", "#ffd9a8", "#fff5d6", "#cf7f98", "#6d4c85"),
    Palette("#1b2452", "#4f5fa8", "#fdf0c4", "#3d4a8c", "#27305f", night=True),
    Palette("#ffcf70", "#fff1cf", "#ffffff", "#f0a868", "#cf6a4a"),
    Palette("#8fd9d0", "#f2fae9", "#ffe08f", "#6cbfb5", "#27808a"),
    Palette("#b5a3ea", "#ffe1ea", "#fffaf0", "#a18fd6", "#6662b0"),
    Palette("#9fc6ee", "#f3f8ff", "#fff6d8", "#8fadd9", "#d6e4f7"),
    Palette("#0f3d4c", "#2f8f8a", "#f5f3c1", "#227076", "#164a57", night=True),
    Palette("#f9c6c0", "#fff2e0", "#fffdf5", "#c3cfa1", "#7fa373"),
    Palette("#3f9be0", "#c6ecf7", "#fffbe0", "#6bb7cf", "#efd49c"),
    Palette("#3a2668", "#dd7596", "#ffe3b3", "#8a4f8f", "#452c66", night=True),
)


def _sky(pen: Pen, palette: Palette, horizon: int, random: Random) -> None:
    pen.canvas.fade(palette.sky, palette.haze, horizon)
    for _ in range(40 * palette.night):
        pen.disc(random.uniform(0, WIDTH), random.uniform(0, 220), random.uniform(0.8, 2), palette.light)
    x = random.uniform(60, 580)
    y = random.uniform(60, 130)
    radius = random.uniform(26, 48)
    pen.disc(x, y, radius * 1.45, mix(mix(palette.sky, palette.haze, y / horizon), palette.light, 0.25))
    pen.disc(x, y, radius, palette.light)
    for left in random.sample(range(0, WIDTH, 160), 0 if palette.night else 3):
        size = random.uniform(13, 24)
        cloud = Pen(pen.canvas, (left + random.uniform(20, 120), random.uniform(45, 160)), size)
        white = mix(palette.haze, "#ffffff", 0.7)
        cloud.stroke([(-2, 0), (2, 0)], 1.2, white)
        cloud.disc(-0.7, -0.6, 1.1, white)
        cloud.disc(0.8, -0.35, 0.85, white)


def _ridge(pen: Pen, level: float, swell: float, colour: str, random: Random) -> None:
    phase = random.uniform(0, math.tau)
    length = random.uniform(75, 140)
    crest = [(x, level + swell * math.sin(phase + x / length)) for x in range(0, WIDTH + 1, 8)]
    pen.polygon([*crest, (WIDTH, HEIGHT), (0, HEIGHT)], colour)


def _meadow(pen: Pen, palette: Palette, horizon: int, random: Random) -> None:
    _ridge(pen, horizon, 8, palette.ground, random)
    grass = mix(palette.ground, palette.light, 0.3)
    for _ in range(14):
        x = random.uniform(0, WIDTH)
        y = random.uniform(horizon + 25, HEIGHT)
        for lean in (-1, 0, 1):
            pen.stroke([(x + 3 * lean, y), (x + 7 * lean, y - 10 + 3 * abs(lean))], 2.2, grass)


def _hills(pen: Pen, palette: Palette, horizon: int, random: Random) -> None:
    _sky(pen, palette, horizon, random)
    _ridge(pen, horizon - 95, 36, mix(palette.far, palette.haze, 0.35), random)
    _ridge(pen, horizon - 45, 24, palette.at(0.3), random)
    for x in random.sample(range(20, WIDTH, 60), 5):
        tree = Pen(pen.canvas, (x, horizon + 8), random.uniform(22, 40))
        leaves = mix(palette.at(random.uniform(0.5, 0.9)), "#1f3a4d", 0.15)
        tree.ellipse(0, -2.1, 0.9, 1.2, leaves)
        for branch in ([(0, 0), (0, -2.3)], [(0, -1.4), (0.4, -1.9)]):
            tree.stroke(branch, 0.13, mix(leaves, "#2d2640", 0.4))
    _meadow(pen, palette, horizon, random)


def _mountains(pen: Pen, palette: Palette, horizon: int, random: Random) -> None:
    _sky(pen, palette, horizon, random)
    for rank, x in enumerate(random.sample(range(0, WIDTH + 1, 128), 4)):
        height = random.uniform(210, 270) - 32 * rank
        peak = Pen(pen.canvas, (x, horizon + 10 - height), height)
        rock = palette.at(0.16 * rank)
        peak.polygon([(0, 0), (1, 1), (-1, 1)], rock)
        peak.polygon([(0, 0), (1, 1), (0.25, 1)], mix(rock, "#2d2640", 0.12))
        snow = [(0, 0), (0.25, 0.25), (0.11, 0.2), (0.03, 0.3), (-0.09, 0.2), (-0.25, 0.25)]
        peak.polygon(snow, mix(rock, "#ffffff", 0.75))
    _meadow(pen, palette, horizon, random)


def _forest(pen: Pen, palette: Palette, horizon: int, random: Random) -> None:
    _sky(pen, palette, horizon, random)
    _ridge(pen, horizon - 60, 25, mix(palette.far, palette.haze, 0.4), random)
    for count, tallest, colour in ((9, 170, palette.far), (4, 270, mix(palette.at(0.6), "#1f3a4d", 0.22))):
        for x in random.sample(range(0, WIDTH + 1, 53), count):
            pine = Pen(pen.canvas, (x, horizon + 10), random.uniform(0.6, 1) * tallest)
            pine.slab((-0.025, -0.2, 0.025, 0), 0, colour)
            for top, base, half in ((-1, -0.6, 0.15), (-0.8, -0.37, 0.21), (-0.6, -0.13, 0.27)):
                pine.polygon([(0, top), (half, base), (-half, base)], colour)
    _meadow(pen, palette, horizon, random)


def _city(pen: Pen, palette: Palette, horizon: int, random: Random) -> None:
    _sky(pen, palette, horizon, random)
    for near, wall in enumerate((mix(palette.far, palette.haze, 0.4), palette.at(0.35))):
        left = -random.randint(0, 40)
        while left < WIDTH:
            columns = random.randint(3, 4)
            top = horizon - random.randint(90, 240) + 45 * near
            right = left + 20 * columns + 12
            pen.slab((left, top, right, horizon + 10), 4, wall)
            for y in range(top + 14, horizon - 20, 26) if near else ():
                for x in range(left + 11, right - 12, 20):
                    lit = random.choice((0.15, 0.15, 0.8))
                    pen.slab((x, y, x + 10, y + 14), 0, mix(wall, palette.light, lit))
            left = right + random.randint(4, 40)
    pen.slab((0, horizon, WIDTH, HEIGHT), 0, palette.ground)
    pen.slab((0, horizon, WIDTH, horizon + 10), 0, mix(palette.ground, palette.light, 0.3))


def _shore(pen: Pen, palette: Palette, horizon: int, random: Random) -> None:
    _sky(pen, palette, horizon, random)
    level = horizon - 100
    sea = mix(palette.sky, "#2a9fd0", 0.4 if palette.night else 0.82)
    island = random.uniform(0, WIDTH)
    pen.polygon(arc(island, level + 14, 150, 62, 180, 360), palette.far)
    pen.slab((0, level, WIDTH, HEIGHT), 0, sea)
    for _ in range(14):
        x = random.uniform(-20, WIDTH)
        y = random.uniform(level + 10, horizon - 15)
        pen.stroke([(x, y), (x + random.uniform(15, 50), y)], 2.5, mix(sea, palette.light, 0.45))
    boat = Pen(pen.canvas, ((island + WIDTH / 2) % WIDTH, level + 16), random.uniform(42, 62))
    boat.polygon([(0, -1.3), (0.6, -0.12), (0, -0.12)], "#fffaf0")
    boat.polygon([(-0.07, -1), (-0.07, -0.12), (-0.5, -0.12)], palette.light)
    boat.polygon([(-0.6, -0.04), (0.7, -0.04), (0.48, 0.2), (-0.42, 0.2)], "#ef6351")
    _ridge(pen, horizon - 10, 9, mix(sea, "#ffffff", 0.7), random)
    _ridge(pen, horizon, 8, palette.ground, random)


def _party(pen: Pen, palette: Palette, horizon: int, random: Random) -> None:
    wall = mix(palette.sky, palette.haze, 0.45)
    colours = ("#ef6351", "#f7b538", "#2a9d8f", "#fdf3e1", "#8661c1")
    pen.canvas.fade(wall, wall, horizon)
    for stripe in range(0, WIDTH, 64):
        pen.slab((stripe, 0, stripe + 32, horizon), 0, mix(wall, palette.haze, 0.25))
    x: float
    for x in random.sample(range(40, WIDTH, 70), 4):
        y = random.uniform(130, 230)
        colour = random.choice(colours)
        pen.stroke([(x, y), (x + 6, horizon)], 1.3, palette.light)
        pen.ellipse(x, y, 25, 30, colour)
        pen.ellipse(x - 9, y - 12, 4, 7, mix(colour, "#ffffff", 0.55))
    string = arc(random.uniform(220, 420), -70, 520, 125, 35, 145, 20)
    pen.stroke(string, 2, palette.light)
    for number, (x, y) in enumerate(string[:-1]):
        next_x, next_y = string[number + 1]
        flag = [(x, y), (next_x, next_y), ((x + next_x) / 2, (y + next_y) / 2 + 36)]
        pen.polygon(flag, colours[number % len(colours)])
    pen.slab((0, horizon, WIDTH, HEIGHT), 0, palette.ground)
    pen.slab((0, horizon - 10, WIDTH, horizon), 0, mix(wall, palette.light, 0.6))
    for _ in range(30):
        pen.ellipse(
            random.uniform(0, WIDTH), random.uniform(horizon + 8, HEIGHT), 4, 2, random.choice(colours)
        )


BACKDROPS = (_hills, _shore, _city, _mountains, _party, _forest)
