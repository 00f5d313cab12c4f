"""The shipped figures hold each overlay that the docs offer to its budget."""

import pytest

from falcon_hls.amd import fit
from falcon_hls.build import selection, sources
from falcon_hls.report import overlays, rates, shipped
from falcon_hls.spec.boards import BOARDS
from falcon_hls.spec.interface import DEGREES

# The board, and the verdicts that will do.
BUDGETS = {
    "keygen expand_sk sign_tree verify": ("zcu104", {"yes"}),
    "expand_sk:small sign_batch verify": ("zcu104", {"yes"}),
    "expand_sk sign_batch verify": ("zcu104", {"yes", "tight", "NO"}),  # it only has to build
    "sign_batch:large verify": ("zcu104", {"yes", "tight"}),
    "expand_sk:small sign_batch:tiles=1 verify_lite": ("kv260", {"yes"}),
    "expand_sk:small sign_tree:small verify_lite": ("kv260", {"yes", "tight"}),
}
OFFERED = (*overlays.OFFERED, *overlays.FOR_KV260)


@pytest.fixture(scope="module")
def documented():
    return shipped.load()


@pytest.mark.parametrize("overlay", OFFERED)
def test_it_fits_its_budget_and_the_build_accepts_it(documented, overlay):
    board, verdicts = BUDGETS[overlay]
    names, builds = selection.select(overlay)
    found = overlays.usage(documented, overlay, "default")
    assert found, "a core has no shipped size: run `make measure performance-docs`"
    used = {name: figure.value for name, figure in found.items()}
    assert overlays.fit(used, BOARDS[board], names) in verdicts, used
    folders = {core: build.name for core, build in builds.items()}
    assert "no estimate" not in str(fit.check(names, "default", "open", BOARDS[board], folders))
    for member in overlays.members(overlay, "default"):
        assert documented.get("yosys", *member, None, "mhz").value >= 250


@pytest.mark.parametrize("overlay", OFFERED)
def test_the_docs_name_it(overlay):
    assert f"`{overlay}`" in (sources.CHECKOUT / "docs" / "throughput.md").read_text()


@pytest.mark.parametrize("degree", DEGREES)
@pytest.mark.parametrize(
    "service", [rates.SIGNING, rates.FASTEST_SIGNING], ids=lambda service: service.overlay
)
def test_every_rate_of_sign_batch_ships(documented, service, degree):
    found = rates.of_service(documented, "default", service, degree)
    assert {figure.status for figure in found.values()} == {"current"}, found
