"""Shows a report as Markdown, HTML or CSV. Text always stays text."""

import base64
import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

from falcon_hls.build import settings
from falcon_hls.formats.text import printable
from falcon_hls.report import peers
from falcon_hls.report.document import Plot, Section, Table
from falcon_hls.report.model import Figure, Key, Report

_PAGE = Path(__file__).with_name("page.html")


def _markdown_text(text: str) -> str:
    # An underscore inside a word marks nothing up.
    return re.sub(r"[\\`*\[\]<>|&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def markdown_table(table: Table) -> str:
    rule = ["---" if i < table.text_columns else "--:" for i in range(len(table.header))]
    lines = [map(_markdown_text, table.header), rule]
    lines += [map(_markdown_text, row) for row in table.rows]
    text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{text}\n\n{_markdown_text(table.caption)}" if table.caption else text


def to_markdown(sections: Iterable[Section]) -> str:
    """Each plot is a link to plots/NAME.svg."""
    parts = []
    for section in sections:
        parts.append(f"## {_markdown_text(section.title)}")
        for block in section.blocks:
            if isinstance(block, Table):
                parts.append(markdown_table(block))
            elif isinstance(block, Plot):
                parts.append(
                    f"![{_markdown_text(block.description)}](plots/{quote(block.name)}.svg)"
                )
            else:
                parts.append(_markdown_text(block))
    return "\n\n".join(parts) + "\n"


def _html_table(table: Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        marked = []
        for index, cell in enumerate(cells):
            kind = "text" if index < table.text_columns else "number"
            kind += " absent" if cell in ("missing", "n/a") else ""
            marked.append(f'<{tag} class="{kind}">{escape(cell)}</{tag}>')
        return f"<tr>{''.join(marked)}</tr>\n"

    body = "".join(row(cells, "td") for cells in table.rows)
    return (
        f'<div class="scroll"><table><thead>{row(table.header, "th")}</thead>\n'
        f'<tbody>{body}</tbody></table></div><p class="origin">{escape(table.caption)}</p>'
    )


def to_html(
    sections: Sequence[Section], plots: Mapping[str, str], title: str = "Falcon HLS report"
) -> str:
    links, parts = [], []
    for index, section in enumerate(sections):
        links.append(f'<a href="#s{index}">{escape(section.title)}</a>')
        parts.append(f'<h2 id="s{index}">{escape(section.title)}</h2>')
        for block in section.blocks:
            if isinstance(block, Table):
                parts.append(_html_table(block))
            elif isinstance(block, Plot):
                svg = base64.b64encode(plots[block.name].encode(errors="replace")).decode()
                source = f"data:image/svg+xml;base64,{svg}"
                parts.append(f'<img alt="{escape(block.description)}" src="{source}">')
            else:
                parts.append(f"<p>{escape(block)}</p>")
    page = Template(_PAGE.read_text())
    return page.substitute(title=escape(title), links="\n".join(links), body="\n".join(parts))


def _spreadsheet_cell(value: object) -> object:
    """A spreadsheet would take text that starts with one of these for a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _made_from(report: Report, row: Mapping[str, Any]) -> dict[str, Any]:
    source = "rtl" if row["source"] in ("rtl+yosys", "host", "flow") else row["source"]
    own = report.settings(row["preset"], row["core"]).get(source)
    tool = report.tool(row["source"], row["preset"])
    return {"tool": tool} | (settings.in_words(own) if own else {})


def to_csv(report: Report) -> str:
    """One figure a row. A figure without a value has an empty cell, and its status says why."""
    rows = [_made_from(report, row) | row for row in report.rows()]
    for peer in peers.to_json(report):
        about = {"source": peer["name"], "core": peer["core"], "degree": peer["degree"]}
        about |= {"status": "current", "origin": "published", "tool": peer["citation"]}
        rows += [
            about | {"metric": metric, "value": peer[metric]}
            for metric in ("cycles", "mhz", "time_us", "per_second", "lut", "ff", "dsp", "bram36")
            if metric in peer
        ]
    about_the_build = ["commit", "parameters", "clock", "tools"]
    return rows_to_csv([*Key._fields, *Figure._fields, "origin", "tool", *about_the_build], rows)


def rows_to_csv(header: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, header, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({name: _spreadsheet_cell(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()
