"""The subcommands of `falcon-hls`."""
