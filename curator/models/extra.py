"""Whether the `models` extra is installed, and how to add it."""

from curator.extras import Extra

EXTRA = Extra("models", ("torch", "transformers", "huggingface_hub"))


def require_extra() -> None:
    EXTRA.require("Running a model")
