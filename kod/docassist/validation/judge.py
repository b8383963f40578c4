"""Asking the judge. It returns what the judge said; whether to believe it is the validator's business."""

from dataclasses import dataclass

from docassist.errors import ModelError
from docassist.models import Model, Request, ask
from docassist.record import TurnRecord
from docassist.replies import example_turns, parse_json_object, prompt_messages, strict_object
from docassist.shapes import Json
from docassist.text import squeeze

CLAIMS_PER_REQUEST = 8  # longer lists make small models lose count

VERDICT_SCHEMA = strict_object(
    verdicts={
        "type": "array",
        # The quotation and the difference come first, so that the model looks before it decides.
        "items": strict_object(
            id={"type": "integer"},
            quote={"type": "string"},
            difference={"type": "string"},
            supported={"type": "boolean"},
        ),
    }
)


def _describe(claims: list[Json], evidence: str) -> str:
    """Plain text. Given JSON with no examples, a small model quotes the claim in place of the evidence."""
    lines = [
        f"{number}. {squeeze(claim['text'])}"
        + (f" (atrybut: {claim['attribute']})" if "attribute" in claim else "")
        for number, claim in enumerate(claims, 1)
    ]
    return "\n".join([f"DOWODY:\n{evidence}\n\nTwierdzenia:", *lines])


def _example(evidence: str, *rulings: tuple[str, str, str]) -> tuple[str, Json]:
    verdicts = [
        {"id": number, "quote": quote, "difference": difference, "supported": difference == "brak"}
        for number, (_, quote, difference) in enumerate(rulings, 1)
    ]
    return _describe([{"text": claim} for claim, _, _ in rulings], evidence), {"verdicts": verdicts}


_EXAMPLES = example_turns(
    [
        _example(
            "Basen jest czynny od 7:00 do 21:00. Dzieci do lat 6 wchodzą bezpłatnie. Czepek można kupić w kasie.",
            ("Za pięciolatka nie trzeba płacić.", "Dzieci do lat 6 wchodzą bezpłatnie.", "brak"),
            ("Czepek kupisz w kasie albo w automacie.", "Czepek można kupić w kasie.", "dodano automat"),
            ("Dane nie zawierają informacji na temat: sauna.", "", "brak"),
        ),
        _example(
            "Kurier zostawia paczkę w punkcie. Na odbiór są 3 dni. Potem wraca ona do nadawcy.",
            ("Paczkę trzeba odebrać w ciągu 5 dni.", "Na odbiór są 3 dni.", "5 dni zamiast 3 dni"),
        ),
        _example(
            "Wypożyczalnia ma 20 rowerów. Do wypożyczenia potrzebny jest dowód osobisty.",
            (
                "Rower wypożyczysz po okazaniu dowodu.",
                "Do wypożyczenia potrzebny jest dowód osobisty.",
                "brak",
            ),
        ),
    ]
)


@dataclass(frozen=True)
class Verdict:
    supported: bool
    quote: str


@dataclass(frozen=True)
class Judge:
    model: Model
    prompt: str

    def rule_on(
        self, claims: list[Json], evidence: str, record: TurnRecord, attempt: int
    ) -> list[Verdict | str]:
        """For each claim a verdict, or the reason why there is none."""
        verdicts: list[Verdict | str] = []
        for start in range(0, len(claims), CLAIMS_PER_REQUEST):
            batch = claims[start : start + CLAIMS_PER_REQUEST]
            try:
                reply = ask(self.model, self._request(batch, evidence, record.message, attempt), record)
            except ModelError as error:
                verdicts += [str(error)] * len(batch)
            else:
                verdicts += _read_verdicts(reply, len(batch))
        return verdicts

    def _request(self, claims: list[Json], evidence: str, typed: str, attempt: int) -> Request:
        messages = prompt_messages(self.prompt, _EXAMPLES, _describe(claims, evidence))
        return Request("judge", typed, messages, VERDICT_SCHEMA, attempt=attempt)


def _read_verdicts(reply: str, count: int) -> list[Verdict | str]:
    rows = (parse_json_object(reply) or {}).get("verdicts")
    said: dict[int, list[Verdict]] = {number: [] for number in range(1, count + 1)}
    for row in rows if isinstance(rows, list) else []:
        match row:
            case {"id": int(number), "supported": bool(supported), "quote": str() | None as quote} if (
                number in said
            ):
                said[number].append(Verdict(supported, quote or ""))
    # No verdict, or two that disagree, is a failure of the judge and never a "yes".
    return [
        verdicts[0]
        if len({each.supported for each in verdicts}) == 1
        else "Sędzia nie wydał czytelnego werdyktu."
        for verdicts in said.values()
    ]
