"""Named features, and how a seed chooses among them."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from .program import Program

# For features that are bound to keep the loop sequential, or that take long to build or run.
RARE = 0.15


@dataclass(frozen=True)
class Feature:
    name: str
    weight: float
    add_to: Callable[[Program], None]


class Family(list):
    """The features of one file. As a decorator, it adds a function with its weight in the draw."""

    def __call__(self, weight):
        def register(function):
            self.append(Feature(function.__name__, weight, function))
            return function
        return register


def compose(seed, candidates, excluded=()):
    """Each feature has dice of its own, so excluding one leaves the others much as they were."""
    program = Program(random.Random(seed))
    weights = [feature.weight for feature in candidates]
    drawn = program.dice.choices(candidates, weights, k=program.dice.randint(4, 14))
    for position, feature in enumerate(drawn):
        if feature.name not in excluded:
            program.dice = random.Random(f"{seed} {position}")
            program.features.append(feature.name)
            feature.add_to(program)
    return program
