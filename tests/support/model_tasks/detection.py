"""Every image has a dog, a doubtful cat and a tv."""

import numpy as np

FOUND = np.array([[160, 40, 280, 200, 0.99, 18], [5, 5, 25, 45, 0.9, 72], [20, 20, 120, 140, 0.25, 17]], "f4")


def detect(progress, folder, pictures, min_score):
    return {"answers": [{"results": [FOUND]} for _ in pictures]}
