"""Types as features see them, and how a variable of any of them is declared and used."""

from dataclasses import dataclass

from .program import LOCAL_SCOPES, SCOPES, Named, Place, absorb


@dataclass(frozen=True)
class Leaf:
    """A scalar in an object. In the patterns, @ is the object and # an unsigned value."""
    read: str
    writes: tuple[str, ...]

    def inside(self, path):
        return Leaf(self.read.replace("@", path),
                    tuple(write.replace("@", path) for write in self.writes))


@dataclass(frozen=True)
class Type:
    spelling: str  # one specifier, so that a name can follow it
    leaves: tuple[Leaf, ...]
    place: Place = Place.FILE
    fits_in_array: bool = True
    fixed_size: bool = True
    has_initializer: bool = True

    def leaves_inside(self, path):
        return tuple(leaf.inside(path) for leaf in self.leaves)


INTEGER = Leaf("@", ("@ = #", "@ = #", "@ ^= #", "@ += # % 9"))
REAL = Leaf("@ * 8", ("@ = # % 1000 / 8.0", "@ += # % 7 * 0.3"))
SCALARS = (
    *(Type(name, (INTEGER,)) for name in ("_Bool", "char", "unsigned char", "short", "U", "U",
                                          "unsigned long", "unsigned __int128")),
    *(Type(name, (REAL,)) for name in ("float", "double", "long double")),
)


def some_type(program, place):
    """A type of fixed size that can be named at the place."""
    known = program.visible(program.types, place)
    return program.recent(known) if known and program.chance(0.6) else program.pick(*SCALARS)


def element_type(program, place):
    chosen = some_type(program, place)
    return chosen if chosen.fits_in_array else program.pick(*SCALARS)


def local_scope(program, outermost=Place.FUNCTION):
    return program.pick(*(place for place in LOCAL_SCOPES if place >= outermost))


def write(program, name, leaf):
    return program.pick(*leaf.writes).replace("@", name).replace("#", "x") + ";"


def read(name, leaf):
    return absorb(leaf.read.replace("@", name))


def exercise(program, name, of_type, place):
    """Reads and writes an initialized object before, inside and after the loop."""
    leaves = program.dice.sample(of_type.leaves, min(3, len(of_type.leaves)))
    changes = program.chance(0.5)
    for leaf in leaves:
        program.add(max(place, Place.FUNCTION), write(program, name, leaf))
        uses = [read(name, leaf), write(program, name, leaf)][:1 + changes]
        program.dice.shuffle(uses)
        for use in uses:
            program.step(use)
        if place != Place.BODY and program.chance(0.8):
            program.add(Place.AFTER_LOOP, read(name, leaf))


def define(program, of_type, place, storage="", attribute="", name=None):
    """Declares a variable that starts as zero, uses it, and shows it to later features."""
    name = name or program.fresh("v")
    declaration = f"{storage} {of_type.spelling} {name} {attribute}".strip()
    if place == Place.FILE or "static" in storage:
        program.add(place, f"{declaration};")
    elif of_type.has_initializer:
        program.add(place, f"{declaration} = {{0}};")
    else:
        program.add(place, f"{declaration};", f"__builtin_memset(&{name}, 0, sizeof {name});")
    exercise(program, name, of_type, place)
    program.variables.append(Named(name, place, "register" not in storage, of_type.fixed_size))
    return name


def publish(program, new_type):
    """Lets later features build on the type, and gives it a variable."""
    program.types.append(new_type)
    define(program, new_type, local_scope(program, new_type.place))


def any_scope(program):
    return program.pick(*SCOPES, Place.FUNCTION)
