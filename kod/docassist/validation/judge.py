"""Asking the judge. It returns what the judge said; whether to believe it is the validator's business."""

import json
from dataclasses import dataclass

from docassist.errors import ModelError
from docassist.models import Model, Request, ask
from docassist.record import TurnRecord
from docassist.replies import parse_json_object, prompt_messages, strict_object
from docassist.shapes import Json

CLAIMS_PER_REQUEST = 8  # longer lists make small models lose count

VERDICT_SCHEMA = strict_object(
    verdicts={
        "type": "array",
        # The quotation comes before the verdict, so that the model looks before it decides.
        "items": strict_object(
            id={"type": "integer"}, quote={"type": "string"}, supported={"type": "boolean"}
        ),
    }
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
        numbered = [{"id": number, **claim} for number, claim in enumerate(claims, 1)]
        data = json.dumps({"evidence": evidence, "claims": numbered}, ensure_ascii=False)
        messages = prompt_messages(self.prompt, VERDICT_SCHEMA, data)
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
