"""Falcon's operations, each as jobs for its core."""
