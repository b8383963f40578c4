"""From a review's evidence to its verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

from docassist.polish.letters import fold
from docassist.shapes import Json
from docassist.text import shorten, squeeze
from warsztat.evidence.claims import NO_CHUNK, Context, Truth, hold_atom, hold_part
from warsztat.evidence.clauses import Atom, Clause, read_sentences
from warsztat.evidence.facts import Facts, Finding, plain
from warsztat.evidence.pieces import Piece

Verdict = Literal["confirmed", "contradicted", "vague"]

_COPIED_WORDS = 5  # a sentence this long that stands in the result is a quotation even without the marks
_MOST_CLAUSES = 200


@dataclass(frozen=True)
class Weighing:
    verdict: Verdict
    findings: tuple[Finding, ...]  # what was checked
    unchecked: tuple[str, ...] = ()  # the student's other words, some with a remark on what is there


def weigh_evidence(
    text: str,
    result: Json,
    others: Mapping[str, Json] = MappingProxyType({}),
    chunks: Mapping[str, str] = MappingProxyType({}),
    pieces: Sequence[Piece] = (),
) -> Weighing:
    """Judge typed `text` and clicked `pieces` as evidence about `result`.

    `others` holds the run's results by case id, and `chunks` the text of every chunk by its id.
    """
    facts = Facts(result, chunks)
    cases = {fold(case): Facts(other, chunks) for case, other in others.items()}
    said: list[Finding | str] = [piece.check(facts) for piece in pieces]
    left = _MOST_CLAUSES
    for sentence in read_sentences(text if isinstance(text, str) else "", facts.by_name, cases):
        if (left := left - len(sentence)) < 0:
            said.append("dalsza część tekstu")
            break
        said += _weigh_sentence(sentence, facts, cases)
    findings = tuple(dict.fromkeys(each for each in said if isinstance(each, Finding)))
    unchecked = tuple(dict.fromkeys(each for each in said if isinstance(each, str)))
    if not all(finding.holds for finding in findings):
        return Weighing("contradicted", findings, unchecked)
    return Weighing("confirmed" if findings and not unchecked else "vague", findings, unchecked)


def _weigh_sentence(
    sentence: list[Clause], facts: Facts, cases: Mapping[str, Facts]
) -> Iterator[Finding | str]:
    """A finding for each clause that could be checked, and the words of each that could not."""
    whole = " ".join(clause.opening + clause.typed for clause in sentence)
    is_read = all(clause.is_read for clause in sentence)
    least = 2 if ":" in whole else _COPIED_WORDS  # "wersja: 3.2" is a line of an answer
    if not is_read and len(plain(whole).split()) >= least:
        for place, name in (("result", "wyniku"), ("documents", "dokumentacji")):
            if plain(whole) in facts.text_in(place):
                yield Finding(_brief(whole), True, f"Te słowa są w {name}.")
                return
    # Words that were not read, or another case, may turn a false statement into a true supposition.
    can_contradict = is_read and not any(c.cases or "and if" in c.meanings for c in sentence)
    context = Context()
    for clause, following in zip(sentence, [*sentence[1:], Clause()], strict=False):
        about = cases[min(clause.cases)] if clause.cases else facts
        context = _enter(clause, context, about)
        truths = []
        for atom in clause.atoms:
            source = atom.kind == "quote" and not context.chunk and _named_after(clause, following)
            truths.append(hold_atom(atom, about, context._replace(chunk=source) if source else context))
            if atom.kind == "id" or atom.path[-1:] == ("chunk_id",):
                context = context._replace(chunk=atom.text.strip("\"'").upper(), rank=None)
        if context.place and clause.claims_a_part and not clause.atoms:
            truths.append(hold_part(about, context))
        implied = (hold_part(about, context._replace(place=part)) for part in clause.implied_parts)
        truths += [Truth(None, part.explanation) for part in implied if not part.is_so]
        is_models = "model" in clause.meanings and context.place == "decision" and clause.atoms
        if is_models and about.get("decision", "origin") != "model":
            truths.append(Truth(None))  # a rule decided
        is_scored = any(atom.path == ("score",) for atom in clause.atoms)
        if clause.rank is not None and context.place != "sources" and not is_scored:
            truths.append(Truth(None))  # the first of what?
        yield from _conclude(
            clause, truths, context.negated, can_contradict and not _is_ambiguous(clause, context)
        )
        if not any(map(_is_list_item, clause.atoms)):
            context = context._replace(place=None, negated=False)


def _named_after(clause: Clause, following: Clause) -> str | None:
    """The chunk that a quotation is put in: "„…” jest w DOC-A-001", "„…” pochodzi z DOC-A-001"."""
    atoms = clause.atoms + following.atoms * ("and if" in following.meanings)
    return next((atom.text.upper() for atom in atoms if atom.kind == "id"), None)


def _is_list_item(atom: Atom) -> bool:
    """A chunk's id, or its score."""
    return atom.kind == "id" or atom.is_fraction


def _continues_list(clause: Clause) -> bool:
    return bool(clause.atoms) and not clause.meanings and all(map(_is_list_item, clause.atoms))


def _enter(clause: Clause, context: Context, facts: Facts) -> Context:
    """What the clause adds to what the sentence has said so far."""
    if not _continues_list(clause):
        place = min(clause.places, default=None)
        context = context._replace(place=place, negated=clause.negated, meanings=clause.meanings)
    if "all" in clause.meanings or any(atom.kind == "count" for atom in clause.atoms):
        context = context._replace(about_all=True)
    if (rank := clause.rank) is not None:
        context = context._replace(rank=rank, chunk=[*facts.sources, *[NO_CHUNK] * 3][rank])
    return context


def _is_ambiguous(clause: Clause, context: Context) -> bool:
    """A negation need not reach all that follows it, sources can be shown unretrieved, and a rule decides too."""
    return (
        (_continues_list(clause) and context.negated)
        # In "Po „…” asystent odpisał „…”", the place too is that of one atom alone.
        or (len(clause.atoms) > 1 and (context.negated or clause.atoms[0].kind == "quote"))
        # "Nie użyto DOC-A-001" may be about the answer.
        or ("happened" in clause.meanings and any(atom.kind in ("id", "count") for atom in clause.atoms))
        # "Fragment DOC-A-001 zawiera „…”" need not say that it is among the sources.
        or (context.place == "sources" and {"id"} < {atom.kind for atom in clause.atoms})
        or (
            not clause.atoms
            and (clause.meanings >= {"sources", "happened"} or context.place in ("decision", "model"))
        )
    )


def _conclude(clause: Clause, truths: list[Truth], negated: bool, is_sure: bool) -> Iterator[Finding | str]:
    typed, is_read = _brief(clause.typed), clause.is_read
    true = [truth for truth in truths if truth.is_so == (not negated)]
    false = [truth for truth in truths if truth.is_so == negated]
    if is_read and false and is_sure:
        yield Finding(typed, False, false[0].explanation)
    elif is_read and truths and len(true) == len(truths):
        yield Finding(typed, True, " ".join(dict.fromkeys(truth.explanation for truth in true)))
    elif not is_read or truths or clause.meanings - {"filler", "assistant", "ends", "and if"}:
        remark = next((truth.explanation for truth in truths if truth not in true and truth.explanation), "")
        yield f"{typed} [{remark}]" if remark else typed
        # Notation is worth showing as checked even inside prose, which still leaves the verdict open.
        for atom, truth in zip(clause.atoms, truths, strict=False):
            if truth.is_so and not negated and atom.kind not in ("count", "length"):
                name = f"{'.'.join(atom.path)}{atom.sign}" if atom.path else ""
                yield Finding(
                    _brief(atom.text.upper() if atom.kind == "id" else name + atom.text),
                    True,
                    truth.explanation,
                )


def _brief(text: str) -> str:
    return shorten(squeeze(text), 120)
