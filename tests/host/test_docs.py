import re
from pathlib import Path

from falcon_hls import cli
from falcon_hls.build import sources

DOCS = sources.CHECKOUT / "docs"


def test_the_python_examples_run(capsys):
    examples = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    exec("".join(examples), {})
    printed = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert printed == ["False", "True", "False", "BAD_SIGNATURE_LENGTH"]


def test_the_online_offline_examples_run(falcon_hls):
    page = (DOCS / "online-offline.md").read_text()
    Path("letter").touch()
    (session,) = re.findall(r"```console\n(.*?)```", page, re.DOTALL)
    steps = re.findall(r"\$ falcon-hls (.*)\n(.*)\n", session)
    assert len(steps) == 5
    for line, shown in steps:
        status, out, _ = falcon_hls(line)
        assert (status, without_numbers(out)) == (0, without_numbers(shown + "\n"))
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})


def without_numbers(line):
    return re.sub(r"[0-9a-f]{16}|[0-9,]+ bytes", "", line)


def test_every_command_is_documented_and_has_help(falcon_hls):
    manual = (DOCS / "command-line.md").read_text()
    for command in cli.COMMANDS:
        assert re.search(rf"`{command}\b", manual)
        assert falcon_hls(f"{command} --help").status == 0
