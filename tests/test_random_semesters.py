"""Seeded semesters of uploads, resubmissions, worksheets, marks, moves of the folder and kills."""

import os
import random
import sys
from dataclasses import dataclass, field

import pytest

from classroom import lay_out, moodle
from docassist.folders import FOLDERS
from semester import (
    LATE,
    ON_TIME,
    correct,
    feedback_folders,
    from_home,
    protocol,
    reworded,
    rows_of,
    rubric,
    timed_sheet,
)
from students import mark, marks_of
from warsztat.grading.grader import grade_class
from warsztat.grading.isolation.pool import SandboxPool

NAMES = ["Ewa Los", "Ewa Łoś", "Jan Marek", "Marek Jan"]
STRANGERS = ["Ewa Maria Los", "Jan Nowak-Marek"]  # on the lists, and never hand in
QUESTIONS = ["tura_2", "tura_3", "raport.granice"]


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    """Two versions for each person. Their points differ, so a grade in the wrong row shows."""
    made = {}
    with pytest.MonkeyPatch.context() as patch:
        for number, name in enumerate(NAMES):
            patch.setattr(FOLDERS, "runs", tmp_path_factory.mktemp("dom"))
            first = from_home(name, knows=1 - number / 4)
            made[name] = first, reworded(first, "tura_2", str.upper)
    return made


class KeptPool(SandboxPool):
    def close(self):
        """It stays warm from one grading to the next."""


@pytest.fixture(scope="module")
def sandboxes():
    yield (pool := KeptPool())
    SandboxPool.close(pool)


def story(chance):
    """One person's steps, whose order matters. Those of different people are independent."""
    steps = [("upload", 0, chance.choice([ON_TIME, ON_TIME, LATE]))]
    for kind in chance.sample(["mark", "mark", "correct", "again", "broken", "resubmit"], 3):
        steps.append(
            {
                "mark": ("mark", chance.choice(QUESTIONS), chance.choice([0, 0.5])),
                "correct": ("correct", chance.choice(["-1", "-0,5"]), None),
                "again": ("upload", 0, LATE),
                "broken": ("upload", None, LATE),
                "resubmit": ("upload", 1, LATE),
            }[kind]
        )
    return steps


@dataclass
class Semester:
    root: object
    works: dict
    sandboxes: object
    chance: random.Random  # decides all that must not matter
    times: dict = field(default_factory=dict)
    uploads: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)

    def __post_init__(self):
        self.root.mkdir()
        self.out = self.root / "oceny"
        listed = protocol(self.root / "p.csv", *NAMES, *STRANGERS)
        stray = lay_out(self.root / "start", {"notatki.txt": b"x"})
        grade_class(
            stray, self.out, rubric=rubric(self.root / "r.toml"), usos=listed, sandboxes=self.sandboxes
        )

    def grade(self, source=None, **options):
        if self.chance.random() < 0.2:
            self.out = self.out.rename(self.root / f"oceny {self.chance.random()}")
        if self.chance.random() < 0.15:
            self.die_while(lambda: grade_class(source, self.out, **options), self.chance.randrange(1, 16))
        return grade_class(source, self.out, sandboxes=self.sandboxes, **options)

    def die_while(self, action, after):
        """At one of the moments at which a file is put in place, or the store is opened."""
        if not (child := os.fork()):
            left = iter(range(after))
            sys.addaudithook(
                lambda event, _: (
                    event in ("os.rename", "sqlite3.connect") and next(left, None) is None and os._exit(9)
                )
            )
            try:
                action()
            finally:
                os._exit(0)
        os.waitpid(child, 0)

    def upload(self, name, version, sent):
        number = NAMES.index(name) + 1
        # Each upload is a minute later than that person's last.
        minute = int(self.times.get(name, ":00 ").split(":")[1][:2]) + 1
        self.times[name] = sent.replace(":00", f":{minute:02}")
        self.uploads[moodle(name, number)] = b"PK" if version is None else self.works[name][version]
        whole = self.chance.random() < 0.5  # everybody's latest upload, or this person's alone
        entries = {path: each for path, each in self.uploads.items() if whole or path == moodle(name, number)}
        source = lay_out(self.root / f"pobrane {self.chance.random()}", entries)
        people = [(at, each, self.times.get(each, "-")) for at, each in enumerate([*NAMES, *STRANGERS], 1)]
        worksheet = timed_sheet(self.root / "arkusz.csv", *people)
        together, apart = (
            [{"source": source, "moodle": worksheet}],
            [{"source": source}, {"moodle": worksheet}],
        )
        for options in self.chance.choice([together, apart, apart[::-1]]):
            self.grade(**options)
        worksheet.unlink()

    def play(self, stories):
        turns = [name for name, steps in stories.items() for _ in steps]
        left = {name: iter(steps) for name, steps in stories.items()}
        for name in self.chance.sample(turns, len(turns)):
            kind, what, how = next(left[name])
            if kind == "upload":
                self.upload(name, what, how)
            elif kind == "correct":
                correct(self.out, name, what)
            else:
                mark(self.out, name, what, points=how, comment=f"dla {name}")
                self.marks |= marks_of(self.out).marks
        return {grade.identity.name: grade for grade in self.grade(accept_rest=True).grades}


@pytest.mark.skipif(os.name != "posix", reason="Ten test wymaga wywołania fork.")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(each, marks=pytest.mark.heavy) for each in range(2, 12))]
)
def test_order_changes_no_grade_no_mark_is_lost_and_grades_reach_their_owners(
    tmp_path, works, sandboxes, seed
):
    chance = random.Random(seed)
    stories, outcomes = {name: story(chance) for name in NAMES}, []
    for order in range(2):
        semester = Semester(tmp_path / str(order), works, sandboxes, random.Random(f"{seed} {order}"))
        grades, out = semester.play(stories), semester.out
        outcomes.append(
            {
                name: (each.points, each.flags.get("late", "")[:5], each.all_comments)
                for name, each in grades.items()
            }
        )
        assert marks_of(out).marks.items() >= semester.marks.items()
        for name, grade in grades.items():
            versions = [(version, sent) for kind, version, sent in stories[name] if kind == "upload"]
            is_late = (1, LATE) in versions or versions[0][1] == LATE
            assert (grade.status, "late" in grade.flags) == ("graded", is_late)
            assert {comment for remark in grade.remarks for comment in remark.comments} <= {f"dla {name}"}
        owners = [grades[name] for name in NAMES]
        assert [row[2] for row in rows_of(out / "moodle.csv")] == [
            *(f"{max(0, each.points):.2f}" for each in owners),
            "",
            "",
        ]
        assert [row[3].replace(",", ".") for row in rows_of(out / "usos.csv", ";")] == [
            *(f"{each.school_grade:g}" for each in owners),
            "",
            "",
        ]
        assert sorted(feedback_folders(out)) == sorted(
            f"{name}_{n}_assignsubmission_file_" for n, name in enumerate(NAMES, 1)
        )
    assert outcomes[0] == outcomes[1]
