"""Types declared around and inside the loop, each built from those before it."""

from dataclasses import replace

from .feature import Family
from .objects import (INTEGER, REAL, Leaf, Type, any_scope, define, element_type, exercise,
                      local_scope, publish, some_type)
from .program import AROUND_LOOP, SCOPES, Named, Place, absorb

features = Family()


def layout_attribute(program):
    return program.pick("", "", "", "__attribute__((packed))", "__attribute__((aligned(32)))",
                        "__attribute__((packed, aligned(2)))")


def member(program, place):
    """Returns a member's declaration, and its leaves."""
    name = program.fresh("m")
    form = program.pick("plain", "plain", "plain", "array", "bits", "anonymous")
    if form == "bits":
        base = program.pick("int", "U", "unsigned char", "unsigned long")
        gap = program.pick("", "", " int : 0;", " U : 3;")
        width = program.pick(program.small_constant(place), "7")
        return f"{base} {name} : {width};{gap}", (INTEGER.inside(f"@.{name}"),)
    if form == "anonymous":
        text, leaves = member(program, place)
        return f"{program.pick('struct', 'union')} {{ {text} char {name}; }};", leaves
    if form == "array":
        inner = element_type(program, place)
        return f"{inner.spelling} {name}[3];", inner.leaves_inside(f"@.{name}[x % 3]")
    inner = some_type(program, place)
    attribute = program.pick(*[""] * 6, " __attribute__((aligned(16)))", " __attribute__((packed))")
    return f"{inner.spelling} {name}{attribute};", inner.leaves_inside(f"@.{name}")


def record(program, place, keyword, tag=None):
    """Declares a struct or union. Of a union, only the first member is used."""
    members = [member(program, place) for _ in range(program.dice.randint(2, 4))]
    leaves = sum((each for _, each in (members if keyword == "struct" else members[:1])), ())
    body = f"{{ {' '.join(text for text, _ in members)} }}"
    attribute = layout_attribute(program)
    form = "tagged" if tag else program.pick("tagged", "tagged", "typedef", "unnamed")
    name = tag or program.fresh("T")
    if form == "unnamed":
        return Type(f"{keyword} {attribute} {body}", leaves, place)
    if form == "typedef":
        program.add(place, f"typedef {keyword} {body} {attribute} {name};")
        return Type(name, leaves, place)
    program.add(place, program.pick(f"{keyword} {attribute} {name} {body};",
                                    f"{keyword} {name} {body} {attribute};"))
    return Type(f"{keyword} {name}", leaves, place)


def alias(program, place, declarator, leaves, **properties):
    """Declares a typedef. In the declarator, @ stands for its name."""
    name = program.fresh("T")
    program.add(place, f"typedef {declarator.replace('@', name)};")
    return Type(name, leaves, place, **properties)


@features(3)
def struct(program):
    publish(program, record(program, any_scope(program), "struct"))


@features(1)
def union(program):
    publish(program, record(program, any_scope(program), "union"))


@features(1.5)
def enum(program):
    """The variable also takes values that no enumerator has, which no case then matches."""
    place = any_scope(program)
    tag, names = program.fresh("T"), [program.fresh("E") for _ in range(3)]
    head = program.pick(tag, tag, f"{tag} : unsigned char", f"{tag} : long",
                        f"__attribute__((packed)) {tag}")
    last = program.pick("7", f"{program.small_constant(place)} + 2")
    program.add(place, f"enum {head} {{ {names[0]} = 1, {names[1]}, {names[2]} = {last} }};")
    program.constants.append(Named(program.pick(*names), place))
    publish(program, Type(f"enum {tag}", (Leaf("@", ("@ = # % 8",)),), place))
    chosen = program.fresh("v")
    program.add(program.pick(*AROUND_LOOP), f"U {chosen} = 5;")
    cases = " ".join(f"case {name}: {chosen} = x + {k}; break;" for k, name in enumerate(names))
    program.step(f"switch ((enum {tag})(x % 8)) {{ {cases} }} {absorb(chosen)}")


@features(1.5)
def typedef(program):
    place = any_scope(program)
    inner = element_type(program, place)
    length = program.pick("2", "5", "17")
    declarator, leaves, fits = program.pick(
        ("@", inner.leaves, True),
        (f"@ __attribute__((aligned({program.pick(1, 2, 32, 128)})))", inner.leaves, False),
        ("@ __attribute__((may_alias))", inner.leaves, True),
        (f"@[{length}]", inner.leaves_inside(f"@[x % {length}]"), True),
        (f"@[2][{length}]", inner.leaves_inside(f"@[x & 1][x / 2 % {length}]"), True))
    publish(program, alias(program, place, f"{inner.spelling} {declarator}", leaves,
                           fits_in_array=fits))


@features(1)
def vector(program):
    base, lanes, leaf = program.pick(("U", 4, INTEGER), ("unsigned short", 4, INTEGER),
                                     ("float", 4, REAL), ("double", 2, REAL))
    size = program.pick(f"vector_size({lanes} * sizeof({base}))", f"ext_vector_type({lanes})")
    lane = leaf.inside(f"@[x % {lanes}]")
    whole = Leaf(lane.read, (f"@ += ({base})(# % 5)",))
    publish(program, alias(program, any_scope(program), f"{base} @ __attribute__(({size}))",
                           (lane, whole)))


@features(0.7)
def complex_number(program):
    leaves = (REAL.inside("__real__ @"), Leaf("__imag__ @", ("@ += # % 9 * 1.5i",)))
    publish(program, Type(f"_Complex {program.pick('float', 'double', 'long double')}", leaves))


@features(0.7)
def bit_int(program):
    sign, width = program.pick("signed", "unsigned"), program.pick(3, 13, 24, 37, 65, 128, 200)
    publish(program, Type(f"{sign} _BitInt({width})", (Leaf("@", ("@ = #", "@ ^= #")),)))


@features(0.3)
def atomic(program):
    # Not published: as a packed member it would need libatomic.
    spelling = f"_Atomic({program.pick('U', 'unsigned char', 'unsigned long')})"
    define(program, Type(spelling, (INTEGER,), has_initializer=False), any_scope(program))


@features(0.8)
def function_pointer(program):
    other = program.fresh("f")
    program.add(Place.FILE, f"static U {other}(U x) {{ return x * {program.pick(3, 5)} + 1; }}")
    leaf = Leaf("@ ? @(x) : 1", (f"@ = # & 4 ? mix : {other}",))
    publish(program, alias(program, any_scope(program), "U (*@)(U)", (leaf,)))


@features(0.8)
def self_referential(program):
    place, tag, other = any_scope(program), program.fresh("T"), program.fresh("T")
    forward = program.pick("", f"struct {other}; ", f"typedef struct {tag} {tag}; ")
    program.add(place,
                f"{forward}struct {tag} {{ U key; struct {tag} *next; struct {other} *far; }};",
                f"struct {other} {{ char pad[{program.pick(3, 40)}]; struct {tag} back; }};")
    leaves = (INTEGER.inside("@.key"),
              Leaf("@.next ? @.next->key : sizeof *@.far", ("@.next = # & 2 ? &@ : 0",)))
    define(program, Type(f"struct {tag}", leaves, place), local_scope(program, place))


@features(1.5)
def variable_length_array(program):
    """The length's variable changes afterwards, which must not change the type."""
    place, length = local_scope(program), program.fresh("v")
    inner = element_type(program, place)
    program.add(place, f"int {length} = {program.pick('n', 'x')} % 4 + 2;")
    bounds, path = program.pick((f"[{length}]", "@[x % 2]"), (f"[{length}++]", "@[x % 2]"),
                                (f"[{length}][{length} + 1]", "@[x & 1][x % 3]"),
                                (f"[3][{length}]", "@[x % 3][1]"))
    properties = {"fixed_size": False, "has_initializer": False}
    if program.chance(0.5):
        array = alias(program, place, f"{inner.spelling} @{bounds}", inner.leaves_inside(path),
                      **properties)
        program.add(place, f"{length} += 3;")
        program.step(absorb(f"sizeof({array.spelling})"))
        place = local_scope(program, place)
    else:
        array = Type(f"__typeof__({inner.spelling}{bounds})", inner.leaves_inside(path), place,
                     **properties)
    name = define(program, array, place)
    program.add(place, f"{length}++;")
    if program.chance(0.5):
        pointer, place = program.fresh("v"), local_scope(program, place)
        program.add(place, f"__typeof__({name}) *{pointer} = &{name};")
        exercise(program, f"(*{pointer})", array, place)
        program.step(absorb(f"sizeof *{pointer} + {length}"))


@features(1.5)
def shadowed_type(program):
    """A variable outlives the name of its type, which an inner scope gives to another type."""
    outer, inner = sorted(program.dice.sample(SCOPES, 2))
    name = program.fresh("T")
    if program.chance(0.5):
        hidden = record(program, outer, "struct", name)
        define(program, hidden, outer)
        publish(program, record(program, inner, program.pick("struct", "union"), name))
        return
    hidden, hiding = some_type(program, outer), some_type(program, inner)
    program.add(outer, f"typedef {hidden.spelling} {name};")
    define(program, replace(hidden, spelling=name), outer)
    if program.chance(0.5):
        program.claim(f"file-scope {name}")
        define(program, hiding, inner, name=name)
    else:
        program.add(inner, f"typedef {hiding.spelling} {name};")
        publish(program, replace(hiding, spelling=name, place=inner))


@features(0.5)
def type_declared_in_expression(program):
    """Such a tag belongs to the scope around it, though no declaration statement names it."""
    place, tag, constant = program.pick(*AROUND_LOOP), program.fresh("T"), program.fresh("E")
    if program.chance(0.7):
        # Unless the inner ones are found, the loop compiles with these.
        program.add(Place.FILE, f"struct {tag} {{ char key; }}; enum {{ {constant} = 2 }};")
    declared = f"struct {tag} {{ unsigned long key; enum {{ {constant} = 9 }} kind; }}"
    program.add(place, program.pick(absorb(f"sizeof({declared})"),
                                    f"void *{program.fresh('v')} = ({declared} *)0;",
                                    f"struct {{ {declared} inner; }} {program.fresh('v')};"))
    program.step(absorb(f"sizeof(struct {tag}) + {constant}"))
