"""NAME[:COUNT][:PRESET][:PARAMETER=VALUE]..."""

import pytest

from falcon_hls.build import settings
from falcon_hls.build.selection import select, select_one
from falcon_hls.spec.errors import FormatError
from falcon_hls.sweep import space


def names_of_builds(*arguments):
    return {core: build.name for core, build in select(*arguments).builds.items()}


def test_each_core_has_its_own_build():
    chosen = select("sign_batch:large verify:2:lanes=8 expand_sk:small")
    assert chosen.names == ["expand_sk", "verify", "verify_1", "sign_batch"]
    assert {core: build.defines(core) for core, build in chosen.builds.items()} == {
        "expand_sk": ["FALCON_PRESET_SMALL"],
        "verify": ["FALCON_LANES=8"],
        "sign_batch": ["FALCON_TILES=7"],
    }


def test_a_name_goes_before_the_settings_for_all():
    cores = "keygen:default sign_tree verify:lanes=4 verify_online sign_batch:large:tiles=5"
    assert names_of_builds(cores, "small", {"lanes": 8}) == {
        "keygen": "default+lanes-8",
        "sign_tree": "small",
        "verify": "small+lanes-4",
        "verify_online": "small+lanes-8",
        "sign_batch": "default+tiles-5",
    }


def test_a_core_may_be_named_again():
    chosen = select(["verify:3", "keygen,verify:small", "sign_tree"])
    groups = [(build.name, cores) for build, cores in chosen.by_build()]
    assert groups == [("default", ["keygen", "sign_tree"]), ("small", ["verify"])]
    assert len(chosen.names) == 5


def test_results_record_what_large_means():
    assert settings.of_core("sign_batch", "large", 250)["parameters"]["tiles"] == 7


def test_a_sweep_keeps_the_parameters_that_it_does_not_vary():
    core, build = select_one("verify:lanes=8:ntt_distance=9")
    points = space.parse(core, "lanes=4,16", 250, build.parameters)
    assert [point.name for point in points] == [
        f"lanes={lanes} ntt_distance=9 clock_mhz=250" for lanes in (4, 16)
    ]


@pytest.mark.parametrize(
    ("cores", "message"),
    [
        ("verfy:small", "no core is named 'verfy'"),
        ("verify:tiny", "verify cannot be 'tiny'"),
        ("verify:", "verify cannot be ''"),
        ("verify:small:2", "verify cannot be '2'"),
        ("verify:0", "a count"),
        ("verify:17", "1 to 16 cores"),
        ("verify:lanes=-4", "cannot be 'lanes=-4'"),
        ("verify:lanes=4,8", "no core is named '8'"),
        ("verify:tiles=2", "no build parameter 'tiles': choose from lanes"),
        ("verify:preset=1", "no build parameter 'preset'"),
        ("verify:small verify:large", "built one way"),
        ("verify:lanes=4:lanes=8", "built one way"),
        ("verify:2", "takes one core"),
    ],
)
def test_a_wrong_name_is_refused(cores, message):
    with pytest.raises(FormatError, match=message):
        select_one(cores)
