"""The host's constants and register maps against the C++ that they describe."""

import re
from dataclasses import astuple

import pytest

import native
from falcon_hls.build import sources, verilog
from falcon_hls.spec import interface, registers
from falcon_hls.spec.registers import Kind


def camel(name):
    return "k" + name.title().replace("_", "")


def test_constants_equal_the_headers():
    expected = {camel(status.name): status.value for status in interface.Status}
    expected |= {camel(name): n for name, n in vars(interface).items() if isinstance(n, int)}
    formats = {"compressed": "kCompressed", "padded": "kPadded", "ct": "kConstantTime"}
    expected |= {formats[name]: code for code, name in enumerate(interface.FORMATS)}
    encodings = "public_key", "private_key", "expanded_key", "padded_signature", "ct_signature"
    for degree, sizes in interface.SIZES.items():
        methods = ["logn", *(f"{name}_bytes" for name in encodings)]
        for method, size in zip(methods, astuple(sizes), strict=True):
            expected[f"Degree{{{degree} == 1024}}.{method}()"] = size
    probe = native.load(
        '#include "common/interface.hpp"\n#include "common/params.hpp"\nusing namespace falcon;\n'
        f"const uint32_t values[] = {{{', '.join(expected)}}};\n"
        'extern "C" uint32_t value(int index) { return values[index]; }\n'
    )
    assert {name: probe.value(index) for index, name in enumerate(expected)} == expected


def test_the_host_knows_every_status():
    header = (sources.HLS / "common" / "interface.hpp").read_text()
    body = re.search(r"enum Status.*?\{(.*?)\};", header, re.DOTALL)[1]
    assert re.findall(r"(k\w+) = ", body) == [camel(status.name) for status in interface.Status]


@pytest.mark.parametrize("core", registers.CORES)
def test_arguments_are_the_top_functions(core):
    header = (sources.HLS / core / f"{core}.hpp").read_text()
    kinds = {"uint32_t": Kind.SCALAR, "const falcon::Beat*": Kind.INPUT}
    parameters = re.search(rf"uint32_t {core}\((.*?)\);", header, re.DOTALL)[1].split(",")
    declared = [" ".join(parameter.split()).rsplit(" ", 1) for parameter in parameters]
    assert [(argument.name, argument.kind) for argument in registers.ARGUMENTS[core]] == [
        (name, kinds.get(kind, Kind.OUTPUT)) for kind, name in declared
    ]


def test_offsets_follow_the_vitis_rule():
    offsets = [argument.offset for argument in registers.ARGUMENTS["keygen"]]
    assert offsets == [0x18, 0x20, 0x2C, 0x34, 0x40, 0x48, 0x54]


@pytest.mark.parametrize("core", registers.CORES)
def test_registers_equal_the_rtl_report(core, preset):
    report = verilog.compile_core(core, preset).report
    ours = {arg.name: (arg.offset, arg.bits) for arg in registers.ARGUMENTS[core]}
    theirs = {entry["name"]: (entry["offset"], entry["bits"]) for entry in report["registers"]}
    assert theirs == ours | {"ap_return": (registers.RETURN, 32)}
