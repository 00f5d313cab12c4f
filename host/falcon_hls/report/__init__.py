"""One report on resources, latency and profiles, from the files that the tools wrote."""
