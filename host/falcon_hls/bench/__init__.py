"""Measure the cores, and the C reference on the same machine. Runs accumulate under build/."""
