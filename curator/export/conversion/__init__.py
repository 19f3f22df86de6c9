"""Records of one layout as records of another, with an account of what the other cannot hold."""

from curator.export.conversion.converter import Converted, Converter
from curator.export.conversion.datums import holds_datums
from curator.export.conversion.targets import home_of, message_for, target_for, target_layouts

__all__ = ["Converted", "Converter", "holds_datums", "home_of", "message_for", "target_for", "target_layouts"]
