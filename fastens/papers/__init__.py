"""The papers' experiments, repeated, with a verdict on each of their claims."""

from fastens.papers._reproduce import Reproduction, reproduce

__all__ = ["Reproduction", "reproduce"]
