"""Check that reports survive paper: their LaTeX compiles and fits, and their pages fit A4.

    python scripts/check_print.py RESULT_FOLDER...

It needs pdflatex with booktabs (Debian: texlive-latex-base and texlive-latex-recommended),
chromium and pdftotext (poppler-utils). It leaves the folders as they are.
"""

import re
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

from bs4 import BeautifulSoup

PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[textwidth=160mm,textheight=240mm]{geometry}
\usepackage{booktabs,graphicx}
\graphicspath{{report/figures/}}
\begin{document}
"""
# A4 less the page's margins is 180 mm. Chromium would shrink a wider page and say nothing.
MEASURE = """<style>html { width: 180mm; }</style><script>
const edge = document.documentElement.getBoundingClientRect().right + 1;
const wide = [...document.querySelectorAll("figure, p, dl, pre")].filter(block =>
    block.getBoundingClientRect().left + block.scrollWidth > edge);
document.title = wide.map(block => block.textContent.trim().slice(0, 60)).join("|") || "fits";
</script>"""


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")


def latex_problems(folder, scratch):
    (scratch / "report").symlink_to(folder)
    files = sorted(path.relative_to(folder) for path in folder.glob("*/*.tex"))
    body = "".join(f"\\typeout{{FILE {f}}}\\input{{report/{f}}}\\clearpage\n" for f in files)
    (scratch / "all.tex").write_text(f"{PREAMBLE}{body}\\end{{document}}\n")
    latex = run("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "all", cwd=scratch)
    current = "the preamble"
    for line in (scratch / "all.log").read_text(errors="replace").splitlines():
        if line.startswith("FILE "):
            current = line.removeprefix("FILE ")
        elif re.match(r"!|Overfull|Missing character|LaTeX Warning: Float too large", line):
            yield f"{current}: {line}"
    if latex.returncode or not files:
        yield "the LaTeX does not compile" if files else "there is no LaTeX"


def print_problems(folder, scratch):
    folded = (folder / "report.html").read_text()
    page = folded.replace("<details", "<details open")
    chromium = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={scratch / 'profile'}"]
    chromium.append("--disable-background-networking")
    (scratch / "measured.html").write_text(page.replace("@media print", "@media all") + MEASURE)
    dom = run(*chromium, "--window-size=1000,800", "--dump-dom", "measured.html", cwd=scratch)
    if (title := BeautifulSoup(dom.stdout, "html.parser").title.text) != "fits":
        yield from (f"wider than A4: {block}" for block in title.split("|"))

    def on_paper(html):
        (scratch / "a4.html").write_text(html + "<style>@page { size: A4; }</style>")
        run(*chromium, "--no-pdf-header-footer", "--print-to-pdf=page.pdf", "a4.html", cwd=scratch)
        return run("pdftotext", "-raw", "page.pdf", "-", cwd=scratch).stdout

    if (n_sheets := on_paper(folded).count("\f")) > 6:
        yield f"{n_sheets} sheets with its detail folded"
    printed = squeezed(on_paper(page))
    cells = BeautifulSoup(page, "html.parser").select("th, td, pre")
    words = dict.fromkeys(word for cell in cells for word in cell.text.split())
    if lost := [word for word in words if squeezed(word) not in printed]:
        yield f"not in the printed page: {' '.join(lost[:10])}"


def squeezed(text):
    """Without what a line's end adds or takes, and without ligatures."""
    return re.sub(r"[\s\x00-\x1f-]", "", unicodedata.normalize("NFKC", text))


def main(folders):
    n_problems = 0
    for folder in (Path(name).resolve() for name in folders):
        with tempfile.TemporaryDirectory() as name:
            checks = latex_problems, print_problems
            problems = [problem for check in checks for problem in check(folder, Path(name))]
        print(f"{folder}:", "\n  ".join(["", *problems]) if problems else "compiles and fits")
        n_problems += len(problems)
    return n_problems > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
