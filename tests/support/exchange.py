from curator.exchange import WRITERS, OutputRecord
from curator.opening import open_document


def opened(*paths, **options):
    """Every record's frame, and the closed document."""
    with open_document(paths, **options) as document:
        document.dataset.index()
        return [document.snapshot.frame(number) for number in range(len(document.dataset))], document


def objects(frame):
    """Each object's class name and box, to a hundredth of a pixel."""
    return list(zip(frame.annotation.names, frame.annotation.boxes.round(2).tolist(), strict=True))


def write_set(name, source, out, splits=None):
    """`splits` maps each split to its record numbers. Returns what was left out."""
    frames, document = opened(source)
    splits = splits or {None: range(len(frames))}
    items = {
        split: (OutputRecord(number, frames[number]) for number in numbers)
        for split, numbers in splits.items()
    }
    return WRITERS[name].write(out, items, document.layout)
