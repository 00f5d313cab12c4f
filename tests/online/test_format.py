"""The online/offline format: the cores', the host's and the model's copies are one."""

import base64
import ctypes
import json
import struct
from pathlib import Path

import native
from falcon_hls import reference
from falcon_hls.spec import online as format
from falcon_hls.spec.interface import Status
from online import cases, model


def test_the_hosts_constants_equal_the_header():
    low, high = struct.unpack("<2Q", format.PREFIX)
    expected = {
        "kOnlineDegree.n()": format.DEGREE,
        "kMaskSigma": format.MASK_SIGMA,
        "kOnlineNormBound": format.NORM_BOUND,
        "kOnlinePrefixLow": low,
        "kOnlinePrefixHigh": high,
        "kOnlineHeader": format.ONLINE_HEADER,
        "kEphemeralKeyOffset": format.EPHEMERAL_KEY_OFFSET,
        "kCertificateOffset": format.CERTIFICATE_OFFSET,
        "kOnlinePartOffset": format.ONLINE_PART_OFFSET,
        "kMaxOnlinePartBytes": format.MAX_ONLINE_PART_BYTES,
        "kOnlinePartSlotBytes": format.ONLINE_PART_SLOT_BYTES,
    }
    probe = native.load(
        '#include "common/online_params.hpp"\nusing namespace falcon;\n'
        f"const uint64_t values[] = {{{', '.join(expected)}}};\n"
        'extern "C" uint64_t value(int index) { return values[index]; }\n'
    )
    probe.value.restype = ctypes.c_uint64
    assert {name: probe.value(index) for index, name in enumerate(expected)} == expected


def test_the_host_cuts_the_models_signature_into_its_fields():
    fields = format.split(cases.signature())
    assert b"".join(fields) == cases.signature()
    assert fields.ephemeral_public_key == cases.key_pair(0)[0]
    text = format.certified_message(fields.ephemeral_public_key)
    assert reference.verify(cases.long_term_key(), text, fields.certificate)
    assert fields.online_part[0] == format.ONLINE_HEADER
    assert (format.NORM_BOUND, format.MASK_SIGMA) == (model.ONLINE_BOUND, model.SIGMA)


def test_a_stored_version_1_signature_still_verifies(device):
    stored = json.loads(Path(__file__).with_name("signature_v1.json").read_text())
    arguments = {name: base64.b64decode(text) for name, text in stored.items()}
    assert device.driver.run("verify_online", **arguments).status == Status.OK
