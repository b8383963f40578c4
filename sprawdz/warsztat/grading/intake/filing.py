"""Entering an examined download into the class's store."""

import zlib
from collections import defaultdict
from dataclasses import replace
from itertools import chain, count
from string import digits

from docassist.files import digest
from warsztat.belonging import exact
from warsztat.grading.intake.discovery import Skipped
from warsztat.grading.intake.download import Download
from warsztat.grading.intake.inspection import Delivery
from warsztat.grading.intake.senders import Sender
from warsztat.grading.store.database import Store
from warsztat.grading.store.facts import RELEASED_UPLOAD, Arrival, Attempt, Identity, Upload


def file_download(store: Store, download: Download, grading: int, attempts: dict[str, Attempt]) -> None:
    """`attempts` is the store's table, read whole; it is kept up to date."""
    senders, workbooks = store.senders.whole(), defaultdict(set)
    for attempt_id, attempt in attempts.items():
        workbooks[attempt_id.rpartition("/")[0]].add(attempt.workbook_id)
    by_work = {
        attempt_id.rpartition("/")[2]: attempt_id for attempt_id, each in attempts.items() if each.work
    }
    present: set[str] = set()
    alike = _by_stem(senders)
    for delivery in download.deliveries:
        known = [each for each in alike[delivery.sender.identity.key] if each.key not in present]
        identity = _with_own_key(store, delivery.sender, known, senders, workbooks)
        store.senders[identity.key] = senders[identity.key] = identity
        present.add(identity.key)
        _file_attempts(store, identity.key, delivery, attempts, by_work)
        _file_upload(store, identity.key, delivery, download.name, grading, attempts)
    # A broken file that has since been taken out of its folder is nobody's submission.
    sources = {each.sender: each.source for each in store.uploads.whole().values()}
    for key, identity in senders.items():
        is_gone = identity.origin == "file" and key not in present and sources.get(key) == download.name
        if is_gone and key.casefold() not in store.corrections:
            remove_sender(store, key, attempts)


def _by_stem(senders: dict[str, Identity]) -> defaultdict[str, list[Identity]]:
    """Each under its key, and under that key without the number that told it from a namesake's."""
    alike = defaultdict(list)
    for key, identity in senders.items():
        for stem in {key, key.rstrip(digits).removesuffix("-")}:
            alike[stem].append(identity)
    return alike


def _with_own_key(
    store: Store,
    sender: Sender,
    candidates: list[Identity],
    senders: dict[str, Identity],
    workbooks: dict[str, set[str]],
) -> Identity:
    """Teams gives no id, and another course's download may use the same Moodle numbers."""
    sent = sender.identity

    def is_same(known: Identity) -> bool:
        is_own_work = (
            bool(sender.workbooks & workbooks[known.key]) or _upload_id(known.key, sender) in store.uploads
        )
        is_named_so = exact(known.name) == exact(sent.name)
        return (
            known.origin == sent.origin
            and {
                "teams": is_own_work,
                "moodle": is_own_work or is_named_so or known.is_blind or sent.is_blind,
                "signature": is_named_so or not any(run.signed for run in sender.runs),
                "file": True,
            }[sent.origin]
        )

    numbered = (f"{sent.key}-{number}" for number in count(2))
    own = (each.key for each in candidates if is_same(each))
    free = (key for key in chain([sent.key], numbered) if key not in senders)
    return replace(sent, key=next(chain(own, free)))


def _counted_skips(sender: Sender) -> list[Skipped]:
    return [each for each in sender.skipped if each.is_attempt or not sender.runs]


def _upload_id(key: str, sender: Sender) -> str:
    content = [run.files_digest for run in sender.runs]
    content += [each.place[-1] + each.cause for each in _counted_skips(sender)]
    return f"{key}/{digest(str(sorted(content)))}"


def _file_attempts(
    store: Store, key: str, delivery: Delivery, attempts: dict[str, Attempt], by_work: dict[str, str]
) -> None:
    for run in delivery.sender.runs:
        attempt_id, stored = f"{key}/{run.work_digest}", attempts.get(f"{key}/{run.work_digest}")
        if run.work_digest in delivery.examined:
            attempt, details = delivery.examined[run.work_digest]
            if attempt.work or not (
                stored and stored.work
            ):  # a failure now does not undo an earlier examination
                store.attempts[attempt_id] = attempts[attempt_id] = attempt
                store.details[attempt_id] = zlib.decompress(details).decode("utf-8")
        elif not (stored and stored.work) and (
            twin := by_work.get(run.work_digest)
        ):  # somebody else sent it too
            store.attempts[attempt_id] = attempts[attempt_id] = attempts[twin]
            store.details[attempt_id] = store.details[twin]
        elif not stored:
            store.attempts[attempt_id] = attempts[attempt_id] = run.as_attempt()


def _file_upload(
    store: Store, key: str, delivery: Delivery, source: str, grading: int, attempts: dict[str, Attempt]
) -> None:
    sender = delivery.sender
    arrivals = [
        Arrival(f"{key}/{run.work_digest}", run.path, rank, run.sent_at)
        for run, rank in zip(sender.runs, delivery.ranks, strict=True)
    ]
    upload_id = _upload_id(key, sender)
    gradings = store.uploads[upload_id].gradings if upload_id in store.uploads else []
    # The work that an earlier release examined is here again: its upload, and that upload's time, are this one's.
    if (old := store.uploads.get(released := f"{key}/{RELEASED_UPLOAD}")) and any(
        (before.sent_at, attempts[released].run_id) == (now.sent_at, attempts[now.attempt].run_id)
        and (attempts[now.attempt].work or not attempts[released].work)
        for before in old.arrivals
        for now in arrivals
    ):
        gradings = [*old.gradings, *gradings]
        del store.uploads[released], store.attempts[released], store.details[released], attempts[released]
    unreadable = [f"{each.path}: {each.cause}." for each in _counted_skips(sender)]
    store.uploads[upload_id] = Upload(key, source, [*gradings, grading], arrivals, unreadable)


def remove_sender(store: Store, key: str, attempts: dict[str, Attempt]) -> None:
    """Marks and corrections stay, in case the work is graded again."""
    del store.senders[key], store.standings[key]
    for table in (store.uploads, store.attempts, store.details, attempts):
        for entry in [each for each in table if each.rpartition("/")[0] == key]:
            del table[entry]
    for work in set(store.code) - {attempt_id.rpartition("/")[2] for attempt_id in attempts}:
        del store.code[work], store.measured[work]
