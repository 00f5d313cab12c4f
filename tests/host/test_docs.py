import re

from falcon_hls import cli, sources

DOCS = sources.CHECKOUT / "docs"


def test_the_python_examples_run(capsys):
    first, *others = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    names = {}
    exec(first, names)
    with names["Falcon"]("csim") as names["dev"]:
        for example in others:
            exec(example, names)
    printed = [line.split()[0] for line in capsys.readouterr().out.splitlines()]
    assert printed == ["False", "True", "False", "BAD_SIGNATURE_LENGTH"]


def test_every_command_is_documented_and_has_help(falcon_hls):
    manual = (DOCS / "command-line.md").read_text()
    for command in cli.COMMANDS:
        assert re.search(rf"`{command}\b", manual)
        assert falcon_hls(f"{command} --help").status == 0
