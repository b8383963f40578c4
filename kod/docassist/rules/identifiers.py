"""Strings that must be copied exactly: commands, paths, addresses, versions, times and codes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from docassist.polish.letters import fold
from docassist.rules.markup import Span, blank, code_in, without_labels
from docassist.text import squeeze

_UNIT = r"(?:%|(?:[kmgt]i?b|[mg]hz|ms|s|h|min|kg|km|m|zł|dni|tys|mln|mld)\b|sekund|minut|godzin|milion|tysi|proc|punkt)"
_IDENTIFIER = re.compile(
    rf"""(?<![\w/.])(?:
        [a-z]{{2,12}}://[^\s`<>"„”)\]|]*[\w/}}]                    # https://example.com/api
      | \w[\w.+-]{{0,63}}@[\w-]+(?:\.[\w-]+)+                      # ops@example.com
      | (?:[a-z]:\\|[~.]{{0,2}}/)[a-z_.{{][\w./\\{{}}-]*[\w}}]     # /etc/app.yaml
      | (?<!-)--?[a-z][\w-]*                                       # --dry-run
      | \d{{1,2}}:\d\d(?::\d\d)?(?!\d)                             # 20:00
      | \d{{4}}-\d\d-\d\d(?:t[\d:]+z?)? | \d{{6,}}-\d{{2,5}}\b     # 2025-09-15, 20250721-1405
      | (?!\d{{1,3}}(?:\.000|(?:\.\d{{3}}){{2}})(?!\.?\d))
        \d+(?:(?:\.\d+){{2,}}|\.\d++(?![ ]?{_UNIT}))               # 3.2, but not 2.5 GB or 10.000
      | (?!m\.in\b)[a-z_][\w-]{{0,63}}(?:\.[a-z_][\w-]+)+          # http.port
      | [a-z]\w{{0,63}}_\w*                                        # next_cursor
      | (?:[a-z]{{1,20}}[-/]){{0,3}}[a-z]{{1,20}}[-/]?\d\w*(?:[-/.]\d\w*)*  # E201, UTF-8, FAK/2025/01
      | \d+(?-i:FA|D)\b | \d+[a-z]+\d\w*                           # 2FA, 3f2a9c
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_TECHNICAL = re.compile(r"[\d/\\_@-]|\.\w")  # plain prose can skip the slow pattern
# What the reader is meant to fill in, and remarks, need not be in the evidence.
_PLACEHOLDER = re.compile(
    r"""["']?(?:<[^<>]*>|\{\w*\}|\[[^\[\]]*\])["']?|\.\.\.|…|(?<!\S)#.*|^\s*\$ |\\\s*$"""
)


def find_identifiers(text: str) -> list[Span]:
    return [match.span() for match in _IDENTIFIER.finditer(text)] if _TECHNICAL.search(text) else []


def exact_spans(claim: str) -> list[Span]:
    """Each line of code in a claim, and each identifier outside code."""
    claim = without_labels(claim)
    code = code_in(claim)
    lines = [span for match in code for span in _code_lines(match)]
    return sorted(lines + find_identifiers(blank(claim, (match.span() for match in code))))


@lru_cache(maxsize=128)
def comparable(text: str) -> str:
    """Without the differences that change nothing: case, quotes, line breaks, the zero of 01:30."""
    text = re.sub(r"\\(?=[{}<>_*])", "", text)  # Markdown escapes
    text = re.sub(r"\[([^][\n]*)\](?=\()", r"\1 ", text)  # the text of a link
    text = re.sub(r"\\\s*\n|[\"'„”]", " ", fold(text))
    return squeeze(re.sub(r"\b0(?=\d:\d\d)", "", text))


def occurs(fragment: str, evidence: str) -> bool:
    """Whether comparable evidence has the fragment whole: 3.2 is not in 3.2.1, nor /var/log in /var/logs."""
    wanted = comparable(fragment).rstrip("/")
    whole = re.compile(r"(?<![^\W\dv])(?<!\d)(?<!\d[.:])" if wanted[:1].isalnum() else "")
    return not wanted or any(
        whole.match(evidence, match.start())
        for match in re.finditer(re.escape(wanted) + r"(?!\w|\.\w|-[^\W\d]|(?<!:\d\d)(?<!\.\d)-\d)", evidence)
    )


def _code_lines(match: re.Match[str]) -> Iterator[Span]:
    start = match.start("code")
    for line in match["code"].splitlines(keepends=True):
        kept = blank(line, (gap.span() for gap in _PLACEHOLDER.finditer(line)), "\n")
        for piece in re.finditer(r"\S(?:.*\S)?", kept):
            # A bare number is left to the rule for numbers.
            if re.search(r"[^\W\d]|\d[.:-]\d", piece[0]):
                yield start + piece.start(), start + piece.end()
        start += len(line)
