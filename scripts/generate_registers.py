"""Write the register map into the C driver's header and docs/registers.md, or check that it is."""

import argparse
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from falcon_hls.spec import interface, lite, monitor, registers
from falcon_hls.spec import online as format
from falcon_hls.spec.cores import ARGUMENTS, CORES, DEFAULT_CORES, FIRST_ARGUMENT, Kind
from falcon_hls.spec.interface import SIZES, Status
from falcon_hls.spec.monitor import Flag, Register

ROOT = Path(__file__).resolve().parents[1]

CONTROL_REGISTERS = {
    "CONTROL": "bit 0 `ap_start`; bit 1 `ap_done`, cleared by any read; bit 2 `ap_idle`",
    "GLOBAL_INTERRUPT_ENABLE": "bit 0 lets a status bit raise `interrupt`",
    "INTERRUPT_ENABLE": "bit 0 lets `ap_done` set the status",
    "INTERRUPT_STATUS": "bit 0 done. To clear it: read, read again, write the second value",
    "RETURN": "the status in the low byte, and a detail above it",
}
MONITOR_REGISTERS = {
    Register.MAGIC: f"{monitor.MAGIC:#010x}",
    Register.VERSION: "a checksum of the maps on this page, given with each core above",
    Register.CORE: ", ".join(f"{monitor.core_id(core)} `{core}`" for core in CORES),
    Register.STATUS: ", ".join(f"bit {flag.bit_length() - 1} `{flag.name}`" for flag in Flag),
    Register.STOP: "write 1 to reset the core once its bursts have drained",
    Register.CYCLES_LOW: "cycles of the current or last job, bits 0 to 31",
    Register.CYCLES_HIGH: "bits 32 to 47",
    Register.FAULT: "bit 0: a fault is latched. A write of `MAGIC` clears it; any other sets it",
    Register.TURN: "bits 0 to 4: the self-test's next known answer, as the drivers write it",
}
LIMITS = (
    *("BEAT_BYTES", "MAX_MESSAGE_BYTES", "MAX_SEED_BYTES", "MAX_BATCH_ITEMS"),
    *("NONCE_BYTES", "SEED_OFFSET", "SIGNATURE_SLOT_BYTES", "TOKEN_STATE_BYTES", "KEY_PER_ITEM"),
    *("HASH_BLOCK_BYTES", "HASH_STATE_BYTES", "PART_RESUMES", "PART_GOES_ON"),
)


def _defines(values: Mapping[str, object]) -> str:
    return "\n".join(f"#define FALCON_HLS_{name.upper()} {value}" for name, value in values.items())


def _offsets(prefix: str, offsets: Iterable[tuple[str, int]]) -> str:
    return _defines({prefix + name: f"0x{offset:02X}U" for name, offset in offsets})


def _enum(name: str, members: Iterable[str]) -> str:
    lines = [f"  FALCON_HLS_{member.upper()} = {value}" for value, member in enumerate(members)]
    return f"enum falcon_hls_{name} {{\n" + ",\n".join(lines) + "\n};"


def _initialiser(entries: Iterable[str]) -> str:
    return "{ \\\n" + "".join(f"  {entry}, \\\n" for entry in entries) + "}"


def c_section() -> str:
    control = (*CONTROL_REGISTERS, "AP_START", "AP_DONE", "AP_IDLE")
    last_arguments = [
        [each for each in arguments if each.kind not in (Kind.RESULT, Kind.ARRAY)][-1]
        for arguments in ARGUMENTS.values()
    ]
    online = {
        "PREFIX": f'"{format.PREFIX.decode()}"',
        "CERTIFIED_BYTES": f"{format.CERTIFICATE_OFFSET}U",
        "PART_OFFSET": f"{format.ONLINE_PART_OFFSET}U",
        "PART_SLOT_BYTES": f"{format.ONLINE_PART_SLOT_BYTES}U",
        "MAX_SIGNATURE_BYTES": f"{format.MAX_SIGNATURE_BYTES}U",
    }
    versions = [monitor.interface_version(core) for core in CORES]
    sizes = {
        f"{kind}_bytes_{degree}": f"{getattr(SIZES[degree], kind)}U"
        for kind in ("public_key", "private_key", "expanded_key")
        for degree in SIZES
    }
    sections = [
        _enum("core", [*CORES, "all_core_count"]),
        "/* The default overlay has the first so many. */\n"
        + _defines({"CORE_COUNT": len(DEFAULT_CORES)}),
        _enum("format", interface.FORMATS),
        _enum("status", [status.name for status in Status]),
        _defines({f"CHECK_{check.name}": f"{check.value}U" for check in interface.Check}),
        _defines({name: f"{getattr(interface, name)}U" for name in LIMITS} | sizes),
        _defines({"WORKSPACE_BYTES": f"{SIZES[max(SIZES)].expanded_key + 8192}U"}),
        _defines({f"ONLINE_{name}": value for name, value in online.items()}),
        _defines(
            {f"LITE_{step.name}_STEP": f"{step.value}U" for step in lite.Step}
            | {"LITE_DATA_BYTES": f"{lite.DATA_BYTES}U"}
            | {"LITE_VALID_VERDICT": f"0x{lite.VALID_VERDICT:X}U"}
        ),
        _offsets("", [(name, getattr(registers, name)) for name in control]),
        _offsets("", [("FIRST_ARGUMENT", FIRST_ARGUMENT)]),
        *(
            _offsets(f"{core}_", [(argument.name, argument.offset) for argument in arguments])
            for core, arguments in ARGUMENTS.items()
        ),
        _offsets("", [("MAGIC", monitor.MAGIC)]),
        _offsets("MONITOR_", [(register.name, register) for register in Register]),
        _offsets("FLAG_", [(flag.name, flag) for flag in Flag]),
        _defines(
            {
                "ARGUMENTS_END": _initialiser(
                    f"0x{last.offset + last.bits // 8:02X}U" for last in last_arguments
                ),
                "INTERFACE_VERSIONS": _initialiser(f"0x{version:08X}U" for version in versions),
                "CORE_NAMES": _initialiser(f'"{core}"' for core in CORES),
                "STATUS_NAMES": _initialiser(f'"{status.name}"' for status in Status),
            }
        ),
    ]
    return "/* clang-format off */\n" + "\n\n".join(sections) + "\n/* clang-format on */"


def _table(title: str, heads: str, rows: Iterable[Iterable[object]]) -> str:
    columns = heads.split()
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (columns, *rows)]
    return "\n".join([f"## {title}", "", lines[0], "|---" * len(columns) + "|", *lines[1:]])


def markdown_section() -> str:
    control = [
        (f"0x{getattr(registers, name):02X}", f"`{name}`", text)
        for name, text in CONTROL_REGISTERS.items()
    ]
    watch = [(f"0x{at:02X}", f"`{at.name}`", text) for at, text in MONITOR_REGISTERS.items()]
    statuses = [(int(code), f"`{code.name}`", code.meaning) for code in Status]
    cores = [
        _table(
            f"`{core}`",
            "offset argument kind meaning",
            [(f"0x{a.offset:02X}", f"`{a.name}`", a.kind.value, a.meaning) for a in arguments],
        )
        + f"\n\nInterface version {monitor.interface_version(core):#010x}."
        for core, arguments in ARGUMENTS.items()
    ]
    tables = [
        _table("Every core", "offset register meaning", control),
        *cores,
        _table("The monitor", "offset register meaning", watch),
        _table("Statuses", "code name meaning", statuses),
        "The detail of `CORE_FAULT` is the check that failed: "
        + ", ".join(f"{check.value} `{check.name}`" for check in interface.Check)
        + ".",
    ]
    return "\n" + "\n\n".join(tables) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    check = parser.parse_args().check
    stale = False
    sections = {
        "driver/falcon_hls_registers.h": c_section(),
        "docs/registers.md": markdown_section(),
    }
    for name, section in sections.items():
        old = (ROOT / name).read_text()
        found = re.search(r"BEGIN generated.*\n((?:.*\n)*).*END generated", old)
        if found is None:
            sys.exit(f"{name} has lost the marks around its generated part")
        new = old[: found.start(1)] + section + "\n" + old[found.end(1) :]
        if new != old:
            stale = True
            print(f"{name} {'is out of date: run ' + sys.argv[0] if check else 'written'}")
            if not check:
                (ROOT / name).write_text(new)
    return int(stale and check)


if __name__ == "__main__":
    sys.exit(main())
