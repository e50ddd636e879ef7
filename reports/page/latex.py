"""Setting a table of text so that it fits a page, in HTML and in LaTeX."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

import pandas as pd

from ..charts.grid import printable

_NUMBER = re.compile(r"[−–<\d][−–\d.,%±() tof]*( [†‡])?( \[.*\])?|")
_LINE_LENGTH = 34  # longer text is wrapped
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


def numeric_columns(shown: pd.DataFrame) -> list[bool]:
    return [all(_NUMBER.fullmatch(str(c)) for c in column) for column in shown.to_numpy().T]


def side_by_side(shown: pd.DataFrame, n_keys: int, ems: int) -> list[pd.DataFrame]:
    """The table in as few parts as fit a width. Each repeats the columns that name the rows."""
    widths = [
        1 + max(_ems(line) for lines in column for line in lines)
        for column in zip(*_wrapped_rows(shown), strict=True)
    ]

    def packed(room: float) -> list[list[int]]:
        parts: list[list[int]] = [[]]
        for position in range(n_keys, len(widths)):
            needed = sum(widths[:n_keys]) + sum(widths[p] for p in [*parts[-1], position])
            if parts[-1] and needed > room:
                parts.append([])
            parts[-1].append(position)
        return parts

    # The narrowest packing with that many parts is the most even.
    fewest = len(packed(ems))
    parts = next(parts for parts in map(packed, range(ems + 1)) if len(parts) == fewest)
    return [shown.iloc[:, [*range(min(n_keys, len(widths))), *part]] for part in parts]


def _wrapped_rows(shown: pd.DataFrame) -> list[list[list[str]]]:
    """The lines of each cell, with the header as the first row."""

    def lines(cell: object, length: int) -> list[str]:
        text = printable(cell)
        return [text] if len(text) <= length else textwrap.wrap(text, length) or [""]

    body = [[lines(cell, _LINE_LENGTH) for cell in row] for row in shown.to_numpy()]
    header = []
    for position, name in enumerate(shown.columns):
        below = [line for row in body for line in row[position]]
        length = max(10, *map(len, [*below, *printable(name).split(), ""]))
        header.append(lines(name, min(length, _LINE_LENGTH)))
    return [header, *body]


def _ems(text: str) -> float:
    """A generous guess at its width in a book face."""
    narrow = sum(character in " .,:;()ilj" for character in text)
    wide = sum(c.isupper() or c in "mw±−+<>=%#&@" or ord(c) > 0x2FFF for c in text)
    return 0.33 * narrow + 0.8 * wide + 0.53 * (len(text) - narrow - wide)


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

    header, *body = _wrapped_rows(shown)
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


def figure_as_latex(name: str, caption: str) -> str:
    return (
        "\\begin{figure}\n\\centering\n"
        f"\\includegraphics[width=\\linewidth,height=0.8\\textheight,keepaspectratio]{{{name}.pdf}}\n"
        f"\\caption{{{escaped(caption)}}}\n\\end{{figure}}\n"
    )
