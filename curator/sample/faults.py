"""The mistakes planted in the sample, so that there is something to find and fix."""

from dataclasses import replace

from PIL import Image

from curator.sample.figures import KINDS, Face
from curator.sample.pen import WIDTH
from curator.sample.scenes import Scene, draw_scene

_ORIGINAL = 16
_COPY = 37

# Record number to the check that reports it. Both members of the duplicate pair are listed.
FAULTS = {
    8: "box-reversed",
    11: "landmarks-mirrored",
    _ORIGINAL: "duplicate-exact",
    19: "box-outside",
    22: "box-duplicate",
    27: "landmark-outside",
    31: "image-blank",
    _COPY: "duplicate-exact",
}
# Record number to a mistake that no check reports, and that a person sees at once.
UNCHECKABLE_FAULTS = {13: "box-displaced", 24: "class-wrong"}


def faulty_scene(number: int) -> Scene:
    """The scene of a record, with that record's fault if it has one."""
    scene = draw_scene(_ORIGINAL if number == _COPY else number)
    fault = (FAULTS | UNCHECKABLE_FAULTS).get(number)
    if fault == "image-blank":
        return Scene(Image.new("RGB", scene.picture.size, "#1c1c1c"), [])
    return Scene(scene.picture, scene.faces[:-1] + _plant_fault(scene.faces[-1], fault))


def _plant_fault(face: Face, fault: str | None) -> list[Face]:
    left, top, right, bottom = face.box
    left_eye, right_eye, nose, left_mouth, right_mouth = face.landmarks
    match fault:
        case "box-reversed":
            return [replace(face, box=(right, top, left, bottom))]
        case "box-outside":
            return [replace(face, box=(left, top, WIDTH + 48, bottom))]
        case "box-duplicate":
            return [face, face]
        case "box-displaced":
            # Far enough to look wrong, while the landmarks stay inside.
            dx = 0.22 * (right - left)
            dy = 0.3 * (bottom - top)
            return [replace(face, box=(left - dx, top + dy, right - dx, bottom + dy))]
        case "landmarks-mirrored":
            return [replace(face, landmarks=(right_eye, left_eye, nose, right_mouth, left_mouth))]
        case "landmark-outside":
            stray = (WIDTH + 24, right_mouth[1])
            return [replace(face, landmarks=(left_eye, right_eye, nose, left_mouth, stray))]
        case "class-wrong":
            return [replace(face, kind=KINDS[KINDS.index(face.kind) - 1])]
    return [face]
