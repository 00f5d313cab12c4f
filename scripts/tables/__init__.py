"""Constant tables of the cores. Each module's `headers()` maps paths under hls/ to their text."""
