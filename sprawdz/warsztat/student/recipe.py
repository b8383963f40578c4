"""R7's two functions under the time limit, for work that calls them outside any turn."""

from collections.abc import Callable
from dataclasses import replace
from types import ModuleType
from typing import TypeVar, cast

from docassist.errors import DocAssistError
from docassist.recipe import Recipe
from warsztat.student.guard import guarded

T = TypeVar("T")


def guarded_recipe(module: ModuleType) -> Recipe:
    def guard(name: str, function: Callable[[str, str], T]) -> Callable[[str, str], T]:
        def call(text: str, evidence: str) -> T:
            outcome = guarded(lambda: function(text, evidence), str(module.__file__))
            if outcome.crash:
                raise DocAssistError(f"{name}: {outcome.crash}")
            print(outcome.output, end="")
            return cast(T, outcome.value)

        return call

    recipe: Recipe = module.recipe()
    return replace(
        recipe,
        unsupported_numbers=guard("unsupported_numbers", recipe.unsupported_numbers),
        quote_is_in_evidence=guard("quote_is_in_evidence", recipe.quote_is_in_evidence),
    )
