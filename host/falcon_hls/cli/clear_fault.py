"""falcon-hls clear-fault"""

import argparse

from falcon_hls.cli import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    console.add_device_arguments(parser)


def run(args: argparse.Namespace) -> int:
    with console.open_device(args) as device:
        cleared = device.clear_fault()
    for core in cleared:
        console.say(f"{core} has passed its self-test, and signs again")
    if not cleared:
        console.say("no fault is latched")
    return 0
