import importlib.util

# pynq pins packages that the rest of the project does not want: `make test-board` adds it.
if importlib.util.find_spec("pynq") is None:
    collect_ignore_glob = ["test_*.py"]
