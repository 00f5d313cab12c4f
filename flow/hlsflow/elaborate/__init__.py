"""Runs the IR on symbolic values, which makes the graph: units, operations and memories."""
