"""What the class's page shows of the project: the spread, the commonest causes and the hardest questions."""

from collections import Counter
from statistics import median

from docassist.shapes import Json
from warsztat.grading.scoring.graded_class import ScoredClass
from warsztat.grading.scoring.project import percent_right

_BAND = 5  # percentage points
_HARDEST = 10


def project_overview(scored: ScoredClass) -> Json | None:
    """Of the measurements that count."""
    if not (project := scored.project):
        return None
    results = [grade.project for grade in scored.grades if grade.project]
    runs = [each.measured.causes for each in results if each.measured and each.is_measured]
    shares = sorted(map(percent_right, runs))
    bands = Counter(min(int(share // _BAND), 100 // _BAND - 1) for share in shares)
    wrong = [Counter(filter(None, causes)) for causes in zip(*runs, strict=True)]
    hardest = sorted(
        zip(project.questions, wrong, strict=False), key=lambda each: (-each[1].total(), each[0].line)
    )
    return {
        "project": project,
        "thresholds": scored.rubric.project.thresholds,
        "stock": percent_right(project.stock.causes),
        "shares": shares,
        "median": median(shares) if shares else None,
        "others": len(results) - len(runs),
        "bands": [
            (band * _BAND, (band + 1) * _BAND, bands[band])
            for band in range(min(bands, default=0), max(bands, default=-1) + 1)
        ],
        "causes": sum(wrong, Counter()).most_common(),
        "hardest": [each for each in hardest[:_HARDEST] if each[1]],
    }
