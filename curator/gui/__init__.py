"""The window. This file imports no Qt, so that `preflight` can say why Qt would not start."""
