"""The constants that the cores share with their host, from falcon_hls.spec."""

from dataclasses import asdict

from falcon_hls.spec import interface, online
from tables import cpp

_FORMAT_NAMES = {"ct": "constant_time"}
_ONLINE_NAMES = {
    "DEGREE": "ONLINE_N",
    "NORM_BOUND": "ONLINE_NORM_BOUND",
    "MAX_SIGNATURE_BYTES": "MAX_ONLINE_SIGNATURE_BYTES",
}


def _camel(name: str) -> str:
    return "k" + name.title().replace("_", "")


def _constants(values: dict[str, object]) -> str:
    return "".join(
        f"constexpr uint{8 if name.endswith('HEADER') else 32}_t {_camel(name)} = {value}U;\n"
        for name, value in values.items()
        if isinstance(value, int)
    )


def headers() -> dict[str, str]:
    sizes = {
        f"{kind}_bytes_{degree}": size
        for degree, of_degree in interface.SIZES.items()
        for kind, size in asdict(of_degree).items()
        if kind != "logn"
    }
    formats = ", ".join(_camel(_FORMAT_NAMES.get(name, name)) for name in interface.FORMATS)
    statuses = "".join(
        f"  {_camel(s.name)} = {s.value},  // {s.meaning}\n" for s in interface.Status
    )
    checks = ", ".join(f"{_camel(check.name)} = {check.value}" for check in interface.Check)
    prefix = int.from_bytes(online.PREFIX, "little")
    of_online = {_ONLINE_NAMES.get(name, name): value for name, value in vars(online).items()}
    return cpp.header(
        "generated/interface.hpp",
        _constants(vars(interface) | sizes),
        f"enum Format : uint8_t {{ {formats} }};\n",
        f"enum Status : uint8_t {{\n{statuses}}};\n",
        f"enum class Check : uint8_t {{ kPassed = 0, {checks} }};\n",
    ) | cpp.header(
        "generated/online_format.hpp",
        _constants(of_online | {"online_prefix_bytes": len(online.PREFIX)}),
        f"constexpr uint64_t kOnlinePrefixLow = {prefix % 2**64:#X}U;\n"
        f"constexpr uint64_t kOnlinePrefixHigh = {prefix >> 64:#X}U;\n",
    )
