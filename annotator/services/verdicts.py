"""What a comparison found, in plain words."""

from collections.abc import Sequence

from annotator.services.contenders import Contender
from annotator.services.events import listed
from modeling.comparison.standings import IN_USE, Standings


def verdict_on(standings: Standings, contenders: Sequence[Contender]) -> str:
    rows = {row.contender: row for row in standings.rows}
    in_use = f"“{contenders[IN_USE].title}”"
    if IN_USE not in rows:
        return f"{in_use} could not be tried, so no gain was measured."
    if len(rows) == 1:
        return "None of the other methods could be tried."
    if (winner := standings.winner) is None:
        if all(row.gain.high < 0 for row in rows.values() if row.gain):
            return f"{in_use} is clearly the best of these. Keep it."
        return (
            f"None is clearly better than {in_use}: what gains there are lie within "
            f"the noise of {standings.answers:,} labels. Keep it, or compare again "
            "with more labels."
        )
    gain = rows[winner].gain
    assert gain
    verdict = (
        f"“{contenders[winner].title}” wins: it beats {in_use} by "
        f"{100 * gain.value:.1f} points."
    )
    close = [
        contenders[place].title
        for place, row in rows.items()
        if row.near_the_top and place not in (winner, IN_USE)
    ]
    return f"{verdict} Within noise of it: {listed(close)}." if close else verdict
