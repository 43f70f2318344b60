"""Storage classes, constants, lifetimes and names of the variables that the loop uses."""

from dataclasses import replace

from .feature import RARE, Family
from .objects import SCALARS, any_scope, define, exercise, local_scope, some_type
from .program import Named, Parameter, Place, absorb
from .queries import constant_query

features = Family()


@features(1.5)
def aligned_variable(program):
    place = any_scope(program)
    name = define(program, some_type(program, place), place,
                  attribute=f"__attribute__((aligned({program.pick(128, 256, 4096)})))")
    program.step(absorb(program.pick(f"__alignof__({name})", f"(unsigned long)&{name} % 128")))


@features(1.5)
def static_local(program):
    place = local_scope(program)
    define(program, some_type(program, place), place, "static")


@features(0.7)
def register_local(program):
    define(program, program.pick(*SCALARS), local_scope(program), "register")


@features(0.5)
def volatile_variable(program):
    place = any_scope(program)
    define(program, some_type(program, place), place, "volatile")


@features(RARE)
def thread_local_variable(program):
    define(program, program.pick(*SCALARS), any_scope(program), "static _Thread_local")


@features(1)
def extern_local(program):
    """The definition comes later, and a local of the same name may lie between the two."""
    name, of_type, place = program.fresh("v"), program.pick(*SCALARS), local_scope(program)
    symbol = program.pick(name, name, f"{name}_symbol")
    if place != Place.FUNCTION and program.chance(0.5):
        program.add(Place.FUNCTION, f"char {name}[3] = {{1}};", absorb(f"{name}[0]"))
    program.claim(f"file-scope {name}")
    label = f' __asm__("{symbol}")' if symbol != name else ""
    program.add(place, f"extern {of_type.spelling} {name}{label};")
    program.add(Place.FILE_END, f"{of_type.spelling} {symbol} = 1;")
    exercise(program, name, of_type, place)
    program.variables.append(Named(name, place))


@features(1)
def parameter(program):
    of_type, name = some_type(program, Place.FILE), program.fresh("v")
    spelling = program.fresh("T")
    program.add(Place.FILE, f"typedef {of_type.spelling} {spelling};")
    program.parameters.append(Parameter(f"{spelling} {name}", name, f"({spelling}){{0}}"))
    exercise(program, name, of_type, Place.FUNCTION)
    program.variables.append(Named(name, Place.FUNCTION))


def declare_constant(program, declaration):
    """In the declaration, @ is the name and # the value. The loop needs it as a constant."""
    place, name = local_scope(program), program.fresh("K")
    value = program.pick(str(program.dice.randint(1, 99)), program.small_constant(place),
                         constant_query(program, place))
    program.add(place, declaration.replace("@", name).replace("#", value))
    program.constants.append(Named(name, place))
    if "enum" not in declaration:
        program.variables.append(Named(name, place))
    program.step(program.pick(
        absorb(name),
        f"switch (x % 4) {{ case {name} % 4: x += 11; break; case 4 ... 5: x = 0; }}",
        f"{{ U row[{name} % 5 + 1] = {{x}}; {absorb('sizeof row + row[0]')} }}",
        f"{{ U row[6] = {{[{name} % 6] = 9}}; {absorb('row[x % 6]')} }}",
        f"{{ static const U once = {name} + 1; {absorb('once')} }}",
        f"{{ enum {{ NEXT = {name} + 1 }}; {absorb('NEXT')} }}",
        f"{{ struct {{ U bits : {name} % 9 + 1; }} cut = {{x}}; {absorb('cut.bits')} }}",
        absorb(f"__builtin_constant_p({name})")))


@features(1.5)
def const_local(program):
    storage = program.pick("", "", "static ")
    declare_constant(program, f"{storage}const {program.pick('int', 'U', 'long')} @ = #;")


@features(1)
def constexpr_local(program):
    if program.demand_flag("standard", "-std=c23"):
        declare_constant(program, f"{program.pick('', 'static ')}constexpr long @ = #;")


@features(1)
def enumerator(program):
    declare_constant(program, "enum { @ = # };")


@features(1)
def const_table(program):
    place, name = any_scope(program), program.fresh("v")
    values = ", ".join(str(program.dice.randint(1, 999)) for _ in range(4))
    declaration, value = program.pick(
        (f"const U {name}[] = {{{values}}}", f"{name}[x % 4]"),
        (f'const char {name}[] = "a\\0b?\\x7f"', f"{name}[x % sizeof {name}]"),
        (f'const char *const {name}[] = {{"one", "two"}}', f"{name}[x & 1][1]"),
        (f"const U *const {name} = &out[9]", f"{name} - out"),
        (f"const double {name} = 0.1", f"x % 999 * {name} + 0.7"))
    program.add(place, f"{program.pick('', 'static ')}{declaration};")
    program.step(absorb(value))
    program.variables.append(Named(name, place))


@features(1)
def inferred_type(program):
    place = local_scope(program)
    original = some_type(program, place)
    first, second = define(program, original, place), program.fresh("v")
    place = local_scope(program, place)
    if program.chance(0.5):
        define(program, replace(original, spelling=f"__typeof__({first})"), place)
    else:
        program.add(place, f"__auto_type {second} = &{first};")
        exercise(program, f"(*{second})", original, place)
        program.variables.append(Named(second, place))


@features(1)
def compound_literal(program):
    place, name = any_scope(program), program.fresh("v")
    of_type, spelling = some_type(program, place), program.fresh("T")
    program.add(place, f"typedef {of_type.spelling} {spelling};",
                f"{spelling} *{name} = &({spelling}){{0}};")
    exercise(program, f"(*{name})", of_type, place)


@features(1)
def cleanup(program):
    place, name, function = local_scope(program), program.fresh("v"), program.fresh("f")
    effect = program.pick(f"{function}_log = {function}_log * 3 + *p", f"{function}_log += *p",
                          'printf("<%u>", *p)')
    program.add(Place.FILE, f"static U {function}_log;",
                f"static void {function}(U *p) {{ {effect}; }}")
    program.add(place, f"U {name} __attribute__((cleanup({function}))) = x;")
    program.step(program.pick(f"{name} ^= x;", absorb(name)))
    program.add(Place.MAIN_END, absorb(f"{function}_log"))
    program.variables.append(Named(name, place))


@features(1.5)
def reused_name(program):
    """A local's name means something else before the function, after it, or later in the body."""
    local = [each for each in program.variables if each.place != Place.FILE]
    name = program.recent(local).name
    other = program.pick(f"typedef char {name}[7];", f"enum {{ {name} = 77 }};",
                         f"static const short {name}[9] = {{1}};")
    # An old-style definition cannot list a parameter that is also a type's name.
    parameters = [each.name for each in program.parameters]
    if program.chance(0.4):
        size = absorb(f"sizeof({name})")
        program.step(f"{{ {size} {other} {size} }}")
    elif name not in parameters and program.claim(f"file-scope {name}"):
        program.add(program.pick(Place.FILE, Place.AFTER_FUNCTION, Place.FILE_END), other)


@features(0.7)
def redeclared_after_loop(program):
    """The loop must see a name as it is declared before the loop, and not at the end."""
    name = program.fresh("v")
    before, use, after = program.pick(
        (f"extern U {name}[];", f"__builtin_types_compatible_p(__typeof__({name}), U[2])",
         f"U {name}[5] = {{1, 2}};"),
        (f"extern char {name}[3];", f"__alignof__({name})",
         f"char {name}[3] __attribute__((aligned(64)));"),
        (f"extern U {name}[];", f"{name}[x % 3]", f"U {name}[] = {{4, 5, 6}};"),
        (f"static U {name};", name, f"static U {name} = 41;"),
        (f"enum {{ {name} = 3 }};", name, f"#define {name} 4"))
    program.add(Place.FILE, before)
    program.step(absorb(use))
    program.add(program.pick(Place.AFTER_FUNCTION, Place.FILE_END), after)
