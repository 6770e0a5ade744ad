"""Any text, made safe for a terminal, for LaTeX, or for a formula in a notebook."""

import re
import unicodedata

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SYMBOL_NAMES = (
    "leq geq neq approx infty in notin subset subseteq cup cap emptyset rightarrow leftarrow leftrightarrow uparrow "
    "downarrow pm times cdot sum prod wedge vee neg forall exists spadesuit heartsuit diamondsuit clubsuit"
)
GREEK = {c: "\\" + name for c, name in zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split())}
SYMBOLS = {c: "\\" + name for c, name in zip("≤≥≠≈∞∈∉⊂⊆∪∩∅→←↔↑↓±×·∑∏∧∨¬∀∃♠♡♢♣", _SYMBOL_NAMES.split())}  # noqa: RUF001

_IN_TEXT = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: f"{{{c}}}" for c in "[]*"},  # after \\ or \item, these would be read as options
    **{c: rf"\ensuremath{{{command}}}" for c, command in (GREEK | SYMBOLS | {"\N{MINUS SIGN}": "-"}).items()},
    **{c: rf"\UseTextSymbol{{T1}}{{{c}}}" for c in '"«»ÐðÞþĐđĄąĘęĮįŲų„'},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "`": r"\textasciigrave{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
}
_LATIN = re.compile(
    "[ -~\xa1-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014c-\u0165\u0168-\u017e\u2013\u2014\u2018\u2019“”†•…€]"
)
_IN_MATH = {c: "\\" + c for c in "#%&_{}"} | {"\\": r"\backslash ", "^": r"\hat{\ }", "~": r"{\sim}", "$": r"\$"}
_IN_MATH |= {"<": r"{\lt}", ">": r"{\gt}", "`": r"\grave{\ }"}


def visible(text: str) -> str:
    r"""The text with each character that has no shape written as its Python escape.

    >>> print(visible("a\tb\x1b"))
    a\tb\x1b
    """
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or unicodedata.category(c) == "Zs" else repr(c)[1:-1] for c in text)


def clipped(text: str, most: int) -> str:
    """The text, without its middle if it is longer than `most`."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]}...{text[-(most // 4) :]}"


def text_tex(text: str) -> str:
    r"""Any text, for LaTeX to print as it is. A character that its fonts lack is left to `\ccchar{code point}`.

    >>> print(text_tex("50% & up_1"))
    50\% \& up\_1
    """

    def character(c: str) -> str:
        if unicodedata.category(c) == "Zs":
            return " "
        return _IN_TEXT.get(c) or (c if _LATIN.match(c) else rf"\ccchar{{{ord(c):04X}}}")

    def word(match: re.Match[str]) -> str:
        return (r"\hspace{0pt}" if len(match[0]) > 30 else "").join(map(character, match[0]))

    escaped = re.sub("[^ ]+", word, unicodedata.normalize("NFC", visible(text)))
    return re.sub("([-,'])(?=\\1)", r"\1{}", escaped)  # no ligatures: -- is not a dash


def math_tex(source: str) -> str:
    r"""A formula as its author typed it, for LaTeX: with any Unicode in it, and with % as a percent sign.

    >>> print(math_tex("π_0 = 5%"))
    {\ensuremath{\pi}}_0 = 5\%
    """

    def character(match: re.Match[str]) -> str:
        tex = text_tex(match[0])
        return f"{{{tex}}}" if tex.startswith(r"\ensuremath") else rf"{{\mbox{{{tex}}}}}"

    return re.sub(r"[^ -~]", character, re.sub(r"(?<!\\)%", r"\\%", re.sub(r"\s+", " ", source)))


def name_tex(text: str) -> str:
    """Any text, for a notebook to print as it is inside a formula."""
    runs = re.split(f"([{re.escape(''.join(_IN_MATH))}])", visible(text))
    return "".join(_IN_MATH.get(run) or rf"\text{{{run}}}" for run in runs if run)
