"""Prunes the graph, and gives each operation its cycle."""
