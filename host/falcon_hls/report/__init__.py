"""Report resources, latency and profiles, from the files that the tools have written."""
