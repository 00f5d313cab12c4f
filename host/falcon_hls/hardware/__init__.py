"""Runs jobs on the cores through their registers. It knows nothing of Falcon."""
