"""Columns read straight from the wire format of many protobuf messages at once.

`lockstep` splits messages into fields. `locating` finds the features among those, unless `uniform` can take a
short cut. `groups` does so for nested objects, and `sequences` for feature lists, whose `frames` are then
read as records. `values` reads the features into columns, and `reader` puts the steps together.

No step raises or changes its input. Each returns, beside its result, the records that are unusual in any way,
and those are left to `Message.decode`.
"""
