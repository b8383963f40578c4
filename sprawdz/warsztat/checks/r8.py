"""R8: the parts of a retriever, and the two measures of one."""

from typing import Any

from warsztat.checks.bench import Bench, close, expect, same
from warsztat.checks.registry import checks


def _chunks(bench: Bench, text: str, size: int, overlap: int, expected: list[str]) -> None:
    same("wynik", bench.value("split_into_chunks", text, size, overlap), expected)


@checks("split_into_chunks")
def words_in_windows(bench: Bench) -> None:
    _chunks(bench, "port bazy to 5432", 2, 0, ["port bazy", "to 5432"])


@checks("split_into_chunks")
def windows_overlap(bench: Bench) -> None:
    got = bench.value("split_into_chunks", "a b c d e f g h i j", 4, 1)
    same(
        "pierwsze trzy fragmenty",
        got[:3] if isinstance(got, list) else got,
        ["a b c d", "d e f g", "g h i j"],
    )


@checks("split_into_chunks")
def tail_kept(bench: Bench) -> None:
    _chunks(bench, "a b c d e", 2, 0, ["a b", "c d", "e"])
    _chunks(bench, "a", 5, 2, ["a"])


@checks("split_into_chunks")
def no_needless_tail(bench: Bench) -> None:
    _chunks(bench, "a b c d e", 3, 1, ["a b c", "c d e"])
    _chunks(bench, "a b c d e", 4, 3, ["a b c d", "b c d e"])


@checks("split_into_chunks")
def any_white_space(bench: Bench) -> None:
    _chunks(bench, " a\n\nb  c\td ", 2, 0, ["a b", "c d"])


@checks("split_into_chunks")
def no_words_no_chunks(bench: Bench) -> None:
    _chunks(bench, "", 2, 1, [])


@checks("split_into_chunks")
def bad_overlap_refused(bench: Bench) -> None:
    for size, overlap in ((3, -1), (2, 3), (2, 2)):
        bench.raises(ValueError, "split_into_chunks", "a b c d e", size, overlap)


def _recall(bench: Bench, rankings: list[str], relevant: list[str], k: int, expected: float) -> None:
    """Each letter is an id."""
    close("wynik", bench.value("recall_at_k", [*map(list, rankings)], [*map(list, relevant)], k), expected)


@checks("recall_at_k")
def only_first_k_count(bench: Bench) -> None:
    _recall(bench, ["abc"], ["c"], 2, 0)
    _recall(bench, ["abc"], ["a"], 1, 1)


@checks("recall_at_k")
def share_of_the_relevant(bench: Bench) -> None:
    _recall(bench, ["abc"], ["b"], 3, 1)
    _recall(bench, ["abc"], ["abxy"], 3, 0.5)


@checks("recall_at_k")
def mean_over_questions(bench: Bench) -> None:
    _recall(bench, ["a", "b", ""], ["a", "bxyz", "c"], 1, 1.25 / 3)


@checks("recall_at_k")
def repeat_counts_once(bench: Bench) -> None:
    _recall(bench, ["aab"], ["a"], 2, 1)


def _mrr(bench: Bench, rankings: list[str], relevant: list[str], expected: float) -> None:
    close(
        "wynik", bench.value("mean_reciprocal_rank", [*map(list, rankings)], [*map(list, relevant)]), expected
    )


@checks("mean_reciprocal_rank")
def places_from_one(bench: Bench) -> None:
    _mrr(bench, ["abcd"], ["d"], 0.25)
    _mrr(bench, ["abcd"], ["a"], 1)


@checks("mean_reciprocal_rank")
def first_hit_only(bench: Bench) -> None:
    _mrr(bench, ["abcd"], ["db"], 0.5)


@checks("mean_reciprocal_rank")
def miss_is_zero(bench: Bench) -> None:
    _mrr(bench, ["ab", "ab", "ab", ""], ["a", "b", "x", "x"], 0.375)


def _bm25(bench: Bench, query: str, chunks: list[str], expected: list[float], **options: Any) -> None:
    got = bench.value("bm25_scores", query.split(), [chunk.split() for chunk in chunks], **options)
    close("wynik", got, expected)


@checks("bm25_scores")
def rare_word_weighs_more(bench: Bench) -> None:
    _bm25(bench, "port", ["port", "baza", "baza"], [0.9808, 0, 0])
    _bm25(bench, "baza", ["port", "baza", "baza"], [0, 0.47, 0.47])


@checks("bm25_scores")
def words_add_up(bench: Bench) -> None:
    _bm25(bench, "port żurek baza", ["port baza", "baza kopia", "kosz hasło"], [1.4508, 0.47, 0])


@checks("bm25_scores")
def repeats_saturate(bench: Bench) -> None:
    _bm25(bench, "port", ["port port port", "port baza kosz", "kopia baza kosz"], [0.7833, 0.47, 0])


@checks("bm25_scores")
def long_chunk_pays(bench: Bench) -> None:
    _bm25(bench, "port", ["port", "port baza kosz kopia", "hasło"], [0.6065, 0.3241, 0])


@checks("bm25_scores")
def query_word_once(bench: Bench) -> None:
    _bm25(bench, "port port", ["port", "baza", "baza"], [0.9808, 0, 0])


@checks("bm25_scores")
def parameters_used(bench: Bench) -> None:
    _bm25(bench, "port", ["port", "port baza kosz kopia", "hasło"], [0.7521, 0.2686, 0], k1=3, b=1)


def _cosines(
    bench: Bench, query: list[float], vectors: list[list[float]], expected: list[list[float]]
) -> None:
    close("wynik", bench.value("cosine_ranking", query, vectors), expected)


@checks("cosine_ranking")
def pairs_best_first(bench: Bench) -> None:
    _cosines(bench, [1, 0], [[0.6, 0.8], [-1, 0], [1, 0], [0, 1]], [[2, 1], [0, 0.6], [3, 0], [1, -1]])


@checks("cosine_ranking")
def length_does_not_count(bench: Bench) -> None:
    _cosines(bench, [3, 4, 0], [[50, 0, 0], [0, 2, 0], [1, 2, 2]], [[1, 0.8], [2, 11 / 15], [0, 0.6]])


@checks("cosine_ranking")
def zero_vector(bench: Bench) -> None:
    _cosines(bench, [1, 0], [[0, 0], [1, 0]], [[1, 1], [0, 0]])
    _cosines(bench, [0, 0], [[1, 0]], [[0, 0]])


@checks("cosine_ranking")
def cosine_tie(bench: Bench) -> None:
    _cosines(bench, [1, 0], [[0, 1], [1, 0], [0, 1], [1, 0]], [[1, 1], [3, 1], [0, 0], [2, 0]])


@checks("fuse_rankings")
def every_chunk_once(bench: Bench) -> None:
    got = bench.value("fuse_rankings", [4, 2, 6], [2, 9])
    holds = isinstance(got, list) and sorted(got, key=str) == [2, 4, 6, 9]
    expect(holds, "lista z numerami 2, 4, 6 i 9, każdy raz", got)


@checks("fuse_rankings")
def agreement_wins(bench: Bench) -> None:
    same("wynik", bench.value("fuse_rankings", [1, 8, 3, 5], [2, 5]), [5, 1, 2, 8, 3])


@checks("fuse_rankings")
def k_and_places(bench: Bench) -> None:
    # Two fourth places beat one first from k=3 on. With places from 0, they would not.
    for k, winner in ((3, 9), (1, 2)):
        got = bench.value("fuse_rankings", [2, 4, 6, 9], [3, 5, 7, 9], k=k)
        same("pierwszy fragment", got[0] if isinstance(got, list) and got else got, winner)


@checks("fuse_rankings")
def fusion_tie(bench: Bench) -> None:
    same("wynik", bench.value("fuse_rankings", [17, 9], [10, 4]), [10, 17, 4, 9])
