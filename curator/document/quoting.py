"""Names and values as a condition spells them. Importing this loads no query engine."""

import math

import numpy as np


def quote_name(name: str) -> str:
    """Quote a feature's name as a condition needs it."""
    return '"' + name.replace('"', '""') + '"'


def quote_value(value: object) -> str:
    """Spell text, a number, a truth value or None as a condition needs it."""
    value = value.item() if isinstance(value, np.generic) else value
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        if not math.isfinite(value):
            return f"'{value}'::double"
        # Without an exponent, DuckDB would read a long one as a DECIMAL.
        digits = repr(value)
        return digits if "e" in digits or len(digits) < 10 else f"{digits}e0"
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return "'" + text.replace("'", "''") + "'"
