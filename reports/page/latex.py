"""Tables and figures as LaTeX that needs only booktabs and graphicx."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

import pandas as pd

from .table_layout import numeric_columns, side_by_side, wrapped_rows
from .wording import printable

_LATEX_EMS = 50  # 160 mm at 9 points
_LATEX_LINES = 45
_SYMBOLS = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "*": "{*}", '"': "''", "`": "{`}",
    "±": r"$\pm$", "†": r"$\dagger$", "‡": r"$\ddagger$", "−": "$-$", "×": r"$\times$",
    "≤": r"$\leq$", "≥": r"$\geq$", "°": r"$^\circ$", "·": r"$\cdot$", "µ": r"$\mu$",
    "–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\ldots{}",
    "ß": r"\ss{}", "æ": r"\ae{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}",
}  # fmt: skip
_SYMBOLS |= {
    letter: f"$\\{name}$"
    for letter, name in zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΣΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
            "tau upsilon phi chi psi omega Gamma Delta Theta Lambda Sigma Phi Psi Omega",
        ),
        strict=True,
    )
}
# LaTeX's command for each combining accent.
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0306\u0308\u030a\u030b\u030c\u0327", "`'^~u\"rHvc", strict=True)
)


def escaped(text: str) -> str:
    """Text that LaTeX prints as it is, with no package."""
    return "".join(map(_escaped_character, unicodedata.normalize("NFC", printable(text))))


def _escaped_character(character: str) -> str:
    if character in _SYMBOLS or character.isascii():
        return _SYMBOLS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isalpha() and letter.isascii() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    # XeLaTeX and LuaLaTeX take any character. pdfLaTeX would stop, so it gets the code.
    return rf"\ifdefined\Umathchar {character}\else{{\tiny[{ord(character):04X}]}}\fi{{}}"


def table_as_latex(shown: pd.DataFrame, n_keys: int, caption: str) -> str:
    """One `tabular`, or several if one would not fit a page. The caption is a comment."""
    spelt = shown.rename(columns=str).astype(str)
    parts = [
        tabular for part in side_by_side(spelt, n_keys, _LATEX_EMS) for tabular in _tabulars(part)
    ]
    comments = [f"% {line}\n" for line in textwrap.wrap(printable(caption), 98)]
    body = "\\par\\medskip\\noindent\n".join(parts)
    return "".join([*comments, "{\\small\\setlength{\\tabcolsep}{4pt}\\noindent\n", body, "}\n"])


def _tabulars(shown: pd.DataFrame) -> Iterator[str]:
    sides = ["r" if is_numeric else "l" for is_numeric in numeric_columns(shown)]

    def cell(lines: Sequence[str], side: str, anchor: str) -> str:
        text = r" \\ ".join(map(escaped, lines))
        stacked = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
        return stacked if len(lines) > 1 else text

    def row(cells: Sequence[Sequence[str]], anchor: str) -> str:
        texts = (cell(lines, side, anchor) for lines, side in zip(cells, sides, strict=True))
        return " & ".join(texts) + r" \\"

    header, *body = wrapped_rows(shown)
    pages: list[list[str]] = [[]]
    n_lines = 0
    for cells in body:
        height = max(map(len, cells))
        if pages[-1] and n_lines + height > _LATEX_LINES:
            pages, n_lines = [*pages, []], 0
        pages[-1].append(row(cells, "t"))
        n_lines += height
    head = [rf"\begin{{tabular}}{{@{{}}{''.join(sides)}@{{}}}}", r"\toprule", row(header, "b")]
    for rows in pages:
        yield "\n".join([*head, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}%", ""])


def figure_as_latex(name: str, caption: str, inches: float) -> str:
    """The figure at its own width, so that its text is 8 points, or smaller if it must be."""
    width = rf"\ifdim {inches:.2f}in>\linewidth\linewidth\else {inches:.2f}in\fi"
    return (
        "\\begin{figure}\n\\centering\n"
        f"\\includegraphics[width={width},height=0.8\\textheight,keepaspectratio]{{{name}.pdf}}\n"
        f"\\caption{{{escaped(caption)}}}\n\\end{{figure}}\n"
    )
