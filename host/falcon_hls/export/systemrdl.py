"""The registers of a core and its monitor in SystemRDL 2.0, under the C driver's names."""

from falcon_hls.build import subsystem
from falcon_hls.spec import instances, lite, monitor, registers
from falcon_hls.spec.cores import ARGUMENTS, Kind, has_masters
from falcon_hls.spec.monitor import Flag, Register

_SETTING = "sw = rw; hw = r;"
_STATE = "sw = r; hw = w;"
_CONSTANT = "sw = r; hw = na;"


def _field(name: str, access: str, low: int = 0, bits: int = 32, value: int | None = None) -> str:
    reset = "" if value is None else f" = {value:#x}"
    return f"field {{ {access} }} {name}[{low + bits - 1}:{low}]{reset};"


def _flag(name: str, access: str, mask: int = 1, value: int | None = 0) -> str:
    return _field(name, access, mask.bit_length() - 1, 1, value)


def _register(name: str, offset: int, meaning: str, *fields: str) -> str:
    body = "".join(f"    {line}\n" for line in (f'desc = "{meaning}";', *fields))
    return f"  reg {{\n{body}  }} {name} @ {offset:#04x};\n"


def _control(core: str) -> list[str]:
    def fixed(name: str, meaning: str, *fields: str) -> str:
        return _register(name, getattr(registers, name), meaning, *fields)

    entries = [
        fixed(
            "CONTROL",
            "starts a job, and shows its end",
            _flag("AP_START", "sw = rw; hw = r; onwrite = woset; hwclr;", registers.AP_START),
            _flag("AP_DONE", "sw = r; hw = na; hwset; onread = rclr;", registers.AP_DONE),
            _flag("AP_IDLE", _STATE, registers.AP_IDLE, None),
            _flag("AP_READY", _STATE, registers.AP_READY, None),
        ),
        fixed(
            "GLOBAL_INTERRUPT_ENABLE",
            "lets the status raise the interrupt, on which the monitor relies",
            _flag("ENABLE", _SETTING),
        ),
        fixed("INTERRUPT_ENABLE", "lets the end of a job set the status", _flag("DONE", _SETTING)),
        fixed(
            "INTERRUPT_STATUS",
            "to clear it, write what was read",
            _flag("DONE", "sw = rw; hw = r; onwrite = wot; hwset;"),
        ),
        fixed(
            "RETURN",
            "the result of the last job",
            _field("STATUS", _STATE, 0, 8),
            _field("DETAIL", _STATE, 8, 24),
        ),
    ]
    word = _field("VALUE", _SETTING)
    for name, kind, offset, meaning in ARGUMENTS[core]:
        if kind is Kind.SCALAR:
            entries.append(_register(name.upper(), offset, meaning, word))
        elif kind is Kind.RESULT:
            entries.append(_register(name.upper(), offset, meaning, _field("VALUE", _STATE)))
        elif kind is Kind.ARRAY:
            entries.append(_register(f"{name.upper()}[{lite.DATA_WORDS}]", offset, meaning, word))
        else:
            entries.append(_register(name.upper(), offset, f"bus address of: {meaning}", word))
            entries.append(_register(f"{name.upper()}_HIGH", offset + 4, "its high word", word))
    return entries


def _monitor(core: str) -> list[str]:
    def constant(value: int) -> str:
        return _field("VALUE", _CONSTANT, value=value)

    described = {
        Register.MAGIC: ("FHLS", constant(monitor.MAGIC)),
        Register.VERSION: (
            "a checksum of the interface",
            constant(monitor.interface_version(core)),
        ),
        Register.CORE: ("which core this is", constant(monitor.core_id(core))),
        Register.STATUS: (
            "an error bit makes the job's results void",
            *(_flag(flag.name, _STATE, flag, None) for flag in Flag),
        ),
        Register.STOP: (
            "resets the core once its bursts have drained",
            _flag("STOP", "sw = w; hw = r; singlepulse;"),
        ),
        Register.CYCLES_LOW: ("cycles of the current or last job", _field("VALUE", _STATE)),
        Register.CYCLES_HIGH: ("their bits 32 to 47", _field("VALUE", _STATE, bits=16)),
        Register.FAULT: (
            "no driver signs while it is set. A write of MAGIC clears it, and any other sets it",
            _flag("LATCHED", "sw = rw; hw = rw;"),
        ),
        Register.TURN: ("the self-test's next known answer", _field("VALUE", _SETTING, 0, 5, 0)),
    }
    return [_register(register.name, register, *described[register]) for register in Register]


def description(core: str) -> str:
    if not has_masters(core):
        return f"addrmap {core} {{\n{''.join(_control(core))}}};\n"
    return (
        f"addrmap {core}_control {{\n{''.join(_control(core))}}};\n\n"
        f"addrmap {core}_monitor {{\n{''.join(_monitor(core))}}};\n\n"
        f"addrmap {subsystem.top_name(core)} {{\n"
        f"  {core}_control control @ 0x0;\n"
        f"  {core}_monitor monitor @ {instances.WINDOW_BYTES:#x};\n"
        "};\n"
    )
