"""Keys and signatures cross both ways between the cores and Bouncy Castle's Java Falcon."""

import shutil
import subprocess
from pathlib import Path

import pytest

from falcon_hls.build import sources
from falcon_hls.spec.interface import FORMATS

pytestmark = pytest.mark.slow

VERSION = "1.83"
PEER = Path(__file__).parent / "bouncy_castle" / "Peer.java"


@pytest.fixture(scope="module")
def peer():
    if not (shutil.which("java") and shutil.which("mvn")):
        pytest.fail("this test needs Java and Maven: sudo apt install default-jdk maven")
    jar = sources.build_root() / "java" / f"bcprov-jdk18on-{VERSION}.jar"
    if not jar.exists():
        jar.parent.mkdir(parents=True, exist_ok=True)
        artifact = f"-Dartifact=org.bouncycastle:bcprov-jdk18on:{VERSION}"
        fetch = ["mvn", "-q", "-B", "dependency:copy", artifact, "-DoutputDirectory=."]
        subprocess.run(fetch, cwd=jar.parent, check=True)
    return lambda *words: subprocess.check_output(["java", "-cp", jar, PEER, *words], text=True)


def test_we_verify_theirs(peer, falcon_hls, degree):
    peer("sign", str(degree), ".")
    for key in "peer.der", "peer.pem":
        assert falcon_hls(f"verify --key {key} --signature peer.sig message").status == 0
        assert falcon_hls(f"verify --key {key} --signature peer.sig key.pk").status == 1
    assert falcon_hls("export --key peer.der").out == Path("peer.pem").read_text()


def test_they_verify_ours(peer, falcon_hls, degree):
    falcon_hls(f"keygen --degree {degree} --out ours")
    falcon_hls("export --key ours.pk --encoding der --out ours.der")
    falcon_hls("sign --key ours.sk --out right --out wrong message key.pk")
    assert peer("verify", ".", "right", "wrong").split() == ["true", "false"]


def test_they_sign_with_our_private_key(peer, falcon_hls, degree):
    falcon_hls(f"keygen --degree {degree} --out ours")
    falcon_hls("export --key ours.sk --pkcs8 bouncy-castle --encoding der --out ours.p8")
    peer("resign", ".")
    assert falcon_hls("verify --key ours.pk --signature peer.sig message").status == 0


def test_we_sign_with_theirs_and_they_take_only_compressed(peer, falcon_hls, degree):
    peer("sign", str(degree), ".")
    shutil.copy("peer.der", "ours.der")
    for format in FORMATS:
        assert (
            falcon_hls(f"sign --key peer.p8 --format {format} --out {format} message").status == 0
        )
    is_full = Path("padded").read_bytes()[-1] != 0  # then it is a compressed one too
    assert peer("verify", ".", *FORMATS).split() == ["true", str(is_full).lower(), "false"]
