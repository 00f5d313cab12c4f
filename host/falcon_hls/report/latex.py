"""Tables as a LaTeX document that needs only booktabs and graphicx. Text always stays text."""

from collections.abc import Iterable, Sequence

from falcon_hls.report.document import Section, Table

# In math mode where text mode would need fonts that a small TeX lacks.
_SYMBOLS = {character: f"\\{character}" for character in "#%&_{}"} | {
    "$": r"$\mathdollar$",
    "\\": r"$\backslash$",
    "~": r"$\sim$",
    "^": r"\^{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "[": "{[}",  # after \\ or a rule, it would begin an argument
    "]": "{]}",
    "*": "$^{*}$",
    "µ": r"$\mu$",
    "×": r"$\times$",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "±": r"$\pm$",
}
_PREAMBLE = r"""\documentclass{article}
\usepackage[landscape,margin=15mm]{geometry}
\usepackage{booktabs,graphicx}
\begin{document}
"""
_ROWS_A_PAGE = 32


def escape(text: str) -> str:
    return "".join(_SYMBOLS.get(c) or (c if " " <= c <= "~" else f"U+{ord(c):04X}") for c in text)


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"


def _float(title: str, table: Table, rows: Sequence[Sequence[str]]) -> str:
    columns = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    return "\n".join(
        [
            r"\begin{table}[!htp]\centering\small",
            rf"\caption{{{escape(title)}}}\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\toprule", _row(table.header), r"\midrule", *map(_row, rows), r"\bottomrule"),
            r"\end{tabular}}",
            rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {escape(table.caption)}}}",
            "\\end{table}\n",
        ]
    )


def to_latex(sections: Iterable[Section], title: str) -> str:
    floats = [
        _float(
            section.title + ", continued" * bool(start), table, table.rows[start:][:_ROWS_A_PAGE]
        )
        for section in sections
        for table in section.blocks
        if isinstance(table, Table)
        for start in range(0, len(table.rows), _ROWS_A_PAGE)
    ]
    head = f"% {title}. Each table can be copied into a paper that loads booktabs and graphicx.\n"
    return "\n".join([head + _PREAMBLE, *floats, "\\end{document}\n"])
