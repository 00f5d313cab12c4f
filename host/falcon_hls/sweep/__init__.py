"""Builds and measures a core at every combination of some settings. Finished points are kept."""
