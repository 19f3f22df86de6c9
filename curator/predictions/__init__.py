"""A detector's predictions beside the truth: reading them, mAP, doubts about boxes, and accepting them."""
