"""The cores that expand keys and make or spend tokens give the same results with any `lanes`."""

import pytest

import falcon_hls
from falcon_hls.checks import jobs

QUICK = ["expand_sk:lanes=4", "presign:lanes=16", "sign_online:lanes=16"]
OTHERS = ["expand_sk:lanes=8", "expand_sk:small:lanes=16", "presign:lanes=4", "sign_online:lanes=4"]
BUILDS = [("csim", each) for each in QUICK] + [
    pytest.param(backend, each, marks=pytest.mark.slow)
    for backend, builds in (("csim", OTHERS), ("rtl", QUICK + OTHERS))
    for each in builds
]


@pytest.mark.parametrize(("backend_name", "build"), BUILDS)
def test_lanes_change_no_result(backend_name, build):
    core = build.partition(":")[0]
    with falcon_hls.Falcon(backend_name, cores=build, verify_signatures=False) as device:
        for degree in (512, 1024) if core == "expand_sk" else (512,):
            given = jobs.Inputs(jobs.keys_of(degree), [jobs.Item(b"message", bytes(40), b"seed")])
            jobs.job(core, given).check(device)
