"""Puts the switches into the program's text, which thereby becomes a template."""

from __future__ import annotations

from collections.abc import Mapping

from dse.designs.switches import AUTO_PIPELINE
from dse.importing.analysis.program import Program
from dse.importing.offers import PIPELINE, Offer, Offers
from dse.importing.profile import Profile
from dse.importing.transformations.directives import Directives
from dse.importing.transformations.forms import Forms
from dse.importing.transformations.keccak import Keccak
from dse.importing.transformations.memories import Memories
from dse.importing.transformations.nests import Nests
from dse.importing.transformations.padding import Padding
from dse.importing.transformations.retyping import Retyping
from dse.importing.transformations.sharing import Sharing

_PIPELINE = "Pipeline every innermost loop, or the loop around it if it is very short."
_AUTO_PIPELINE = "Let the tool pipeline what has no pragma, such as memcpy, as Vitis HLS does by default."


def add_switches(program: Program, profiles: Mapping[str, Profile]) -> Offers:
    offers, padding, keccak = Offers(), Padding(program), Keccak(program)
    replaced = set(program.reached(*keccak.functions))
    nests, memories = Nests(program, offers), Memories(program, offers, padding, replaced)
    if looping := program.operations_of(*(each.root.function for each in nests.all), *keccak.functions):
        offers.add(Offer(PIPELINE, _PIPELINE, "directive", looping, suggested=True))
    offers.add(Offer(AUTO_PIPELINE, _AUTO_PIPELINE, "directive", list(profiles), suggested=True))
    keccak.offer(offers, memories)
    sharing, retyping = Sharing(program, offers, padding), Retyping(program, padding)
    sharing.offer(profiles, {each.function for each in nests.absorbed})
    retyping.offer(offers)
    # A form copies its loop's text, so the edits to names in that come first.
    padding.edit()
    retyping.edit()
    forms, directives = Forms(program, offers, nests.all), Directives(program, offers, memories, nests)
    for hot in nests.hot(profiles, replaced):
        forms.offer(hot)
        directives.offer(hot)
    memories.offer()
    for part in (memories, directives, forms, keccak, sharing):
        part.edit()
    return offers
