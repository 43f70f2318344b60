"""Seeded C programs with one loop under test, and the trial that holds specc against Clang.

A program is a skeleton (program.py) to which features add text. Features build on the types,
variables and constants of those before them, so their combinations are not written anywhere.
Whatever they add must be free of undefined and unspecified behaviour in every combination.
"""

from . import (attributes, control, data_types, declarations, dependences, flags, library, pragmas,
               queries, streams)

FEATURES = {
    feature.name: feature
    for family in (attributes, control, data_types, declarations, dependences, flags, library,
                   pragmas, queries, streams)
    for feature in family.features
}
