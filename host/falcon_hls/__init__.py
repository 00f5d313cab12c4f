"""Falcon-512 and Falcon-1024 on HLS cores."""
