"""Columns read straight from the wire format of many protobuf messages at once."""
