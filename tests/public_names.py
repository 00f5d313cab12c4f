"""What a program can use of a checkout. Run it at a release to record that release's names."""

import importlib
import inspect
import json
import operator
import re
import subprocess
import sys
from pathlib import Path

from falcon_hls.spec.cores import ARGUMENTS

MODULES = (
    "falcon_hls",
    "falcon_hls.kat",
    "falcon_hls.reference",
    "falcon_hls.containers",
    "falcon_hls.checking",
    "falcon_hls.backends",
    "falcon_hls.bench.software",
    "hlsflow",
    "hlsflow.simulate",
)


def parameters(function):
    """As `name`, `name=` with a default, and `*name` if it is passed by keyword only."""
    return [
        "*" * (p.kind is p.KEYWORD_ONLY) + p.name + "=" * (p.default is not p.empty)
        for p in inspect.signature(function).parameters.values()
        if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL) and p.name != "self"
    ]


def is_ours(value):
    return str(getattr(value, "__module__", "")).startswith(("falcon_hls", "hlsflow"))


def is_defined_in(module, name, value):
    if name.startswith("_") or inspect.ismodule(value):
        return False
    return name.isupper() or getattr(value, "__module__", None) == module.__name__


def python_names():
    names = {}
    for module in map(importlib.import_module, MODULES):
        own = [name for name, value in vars(module).items() if is_defined_in(module, name, value)]
        for name in getattr(module, "__all__", own):
            value, path = getattr(module, name), f"{module.__name__}:{name}"
            members = inspect.getmembers(value) if inspect.isclass(value) else []
            names[path] = parameters(value) if inspect.isfunction(value) else None
            for key, member in members:
                is_public = key == "__init__" or not key.startswith("_")
                if is_public and (is_ours(member) or isinstance(member, property)):
                    is_function = inspect.isfunction(member) or inspect.ismethod(member)
                    names[f"{path}.{key}"] = parameters(member) if is_function else None
    return names


def resolve(path):
    module, name = path.split(":")
    return operator.attrgetter(name)(importlib.import_module(module))


def c_names(checkout):
    header = ["cc", "-E", "-dD", "-P", str(checkout / "driver/falcon_hls.h")]
    text = subprocess.run(header, capture_output=True, text=True, check=True).stdout
    return sorted(set(re.findall(r"\bfalcon_hls_\w+|\bFALCON_HLS_\w+", text)))


def make_targets(checkout):
    files = [checkout / "Makefile", *checkout.glob("mk/*.mk")]
    text = "\n".join(file.read_text() for file in files)
    return sorted(re.findall(r"^([a-z][a-z0-9-]*):.*## ", text, re.MULTILINE))


def command_flags():
    def help_of(*words):
        command = [sys.executable, "-m", "falcon_hls", *words, "--help"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    commands = re.findall(r"^    ([a-z][a-z-]+)\b", help_of(), re.MULTILINE)
    return {name: sorted(set(re.findall(r"--[a-z][a-z-]+", help_of(name)))) for name in commands}


def register_offsets():
    return {core: {each.name: each.offset for each in ARGUMENTS[core]} for core in ARGUMENTS}


if __name__ == "__main__":
    names = {
        "python": python_names(),
        "c": c_names(Path.cwd()),
        "make": make_targets(Path.cwd()),
        "flags": command_flags(),
        "registers": register_offsets(),
    }
    print(json.dumps(names))
