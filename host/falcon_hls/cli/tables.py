"""Shows a report's sections in the terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from falcon_hls.formats.text import printable
from falcon_hls.report.document import Section, Table

_LOG_WIDTH = 140
_ROOMY_WIDTH = 120


def show(sections: Iterable[Section]) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    for section in sections:
        console.print(Text(f"\n{printable(section.title)}", "bold"))
        for block in section.blocks:
            if isinstance(block, str):
                console.print(Text(printable(block)))
            elif isinstance(block, Table):
                console.print(_rich_table(block, gap=int(console.width >= _ROOMY_WIDTH)))
                if block.caption:
                    console.print(Text(printable(block.caption), "dim"))


def _rich_table(table: Table, gap: int) -> RichTable:
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, gap, 0, 0))
    for index, heading in enumerate(table.header):
        is_text = index < table.text_columns
        shown.add_column(Text(heading), justify="left" if is_text else "right", overflow="fold")
    for row in table.rows:
        shown.add_row(*(Text(printable(cell)) for cell in row))
    return shown
