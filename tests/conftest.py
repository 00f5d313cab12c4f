import os
import signal
import uuid
from pathlib import Path

import pytest

import falcon_hls
from falcon_hls.build import selection

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_addoption(parser):
    parser.addoption("--preset", default="default", choices=selection.PRESETS)


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_arrives():
    """A shell starts background jobs with SIGINT ignored, and the tests of Ctrl-C would hang."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def pinned_tools_are_found():
    """After the machine's own, so that its compilers stay the ones in use."""
    os.environ["PATH"] += f"{os.pathsep}{Path(__file__).resolve().parents[1] / '.tools' / 'bin'}"


@pytest.fixture(scope="session", autouse=True)
def no_state_in_the_real_home(tmp_path_factory):
    """For the fixtures that outlive a test."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(autouse=True)
def no_token_is_spent_yet(tmp_path_factory):
    """Each test has its own record of spent tokens, since tests share seeds and stores."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.getbasetemp() / "spent" / uuid.uuid4().hex)


@pytest.fixture(scope="session")
def preset(request):
    return request.config.getoption("--preset")


@pytest.fixture(scope="session", params=["csim", "rtl"])
def backend(request):
    """A backend's name. `-k csim` or `-k rtl` selects one."""
    return request.param


@pytest.fixture(scope="session")
def device(backend, preset):
    """A Falcon on each backend, on which one call runs one core."""
    options = {"preset": preset, "verify_signatures": False, "self_test": False}
    with falcon_hls.Falcon(backend, **options) as opened:
        yield opened


@pytest.fixture(params=[512, 1024])
def degree(request):
    return request.param


@pytest.fixture(scope="session")
def shared():
    """A folder of third-party test data beside the checkout. Tests that read it are extras."""
    if not SHARED.is_dir():
        pytest.skip("the optional third-party test data is not beside the checkout")
    return SHARED
