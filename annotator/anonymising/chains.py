"""Give the linked mentions of one entity one stand-in."""

from collections import defaultdict
from collections.abc import Sequence

from annotator.anonymising.places import Place
from annotator.formats.records import Record


def as_linked(places: Sequence[Place], record: Record) -> list[Place]:
    """Have each place in a chain stand for that chain's fullest mention.

    So does an unmarked repeat of a linked mention, unless two chains have those words.
    """
    place_at = {(place.start, place.end): place for place in places}
    head_of: dict[Place, Place] = {}
    heads_by_words = defaultdict(set)
    for chain in record.chains:
        members = [place_at[bounds] for bounds in chain if bounds in place_at]
        members.sort(key=lambda place: -len(place.mention))
        for member in members:
            head_of[member] = members[0]
            heads_by_words[member.label, member.mention].add(members[0])
    marked = {(span.start, span.end) for span in record.spans or ()}

    def head_for(place: Place) -> Place:
        heads = heads_by_words[place.label, place.mention]
        if len(heads) == 1 and (place.start, place.end) not in marked:
            return next(iter(heads))
        return head_of.get(place, place)

    return [head_for(p)._replace(start=p.start, end=p.end) for p in places]
