"""Expressions whose value depends on where they stand, and on how names were declared."""

from .feature import Family
from .objects import local_scope, some_type
from .program import AROUND_LOOP, Place, absorb

features = Family()


def constant_query(program, place):
    """An integer constant expression about a variable that is visible at the place."""
    variable = program.recent([each for each in program.visible(program.variables, place)
                               if each.fixed_size])
    name = variable.name
    forms = [
        f"sizeof {name}", f"sizeof({name})", f"sizeof(__typeof__({name})[3])",
        f"__alignof__({name})", f"_Alignof(__typeof__({name}))",
        f"_Generic({name}, U: 1, int: 2, double: 3, U *: 4, const U *: 5, default: 6)",
        f"__builtin_types_compatible_p(__typeof__({name}), {program.pick('U', 'int', 'U[4]')})",
        f"__builtin_classify_type({name})",
        f"__builtin_offsetof(struct {{ char first; __typeof__({name}) second; }}, second)",
    ]
    if variable.addressable:
        forms.append(f"_Generic(&{name}, U *: 1, const U *: 2, volatile U *: 3, int *: 4,"
                     " const int *: 5, const long *: 6, default: 7)")
    return f"({program.pick(*forms)})"


@features(4)
def type_query(program):
    for _ in range(program.dice.randint(1, 3)):
        program.step(absorb(constant_query(program, Place.BODY)))


@features(1.5)
def object_size(program):
    name = program.recent([each for each in program.variables
                           if each.addressable and each.fixed_size]).name
    builtin = program.pick("__builtin_object_size", "__builtin_dynamic_object_size")
    pointer = program.pick(f"&{name}", f"(char *)&{name} + 1")
    program.step(absorb(f"{builtin}((const void *)({pointer}), {program.pick(0, 1, 2)})"))


@features(0.4)
def optimizer_query(program):
    """Clang answers these after optimizing, from what it knows of a local that never changes."""
    name = program.fresh("v")
    declaration, query = program.pick(
        (f"U {name} = 12;", f"__builtin_constant_p({name})"),
        (f"char {name}_room[24], *{name} = {name}_room + 4;", f"__builtin_object_size({name}, 0)"))
    program.add(program.pick(*AROUND_LOOP), declaration)
    program.step(absorb(query))


@features(1)
def layout_in_loop(program):
    """Shows the packing that is in force inside the loop."""
    inner = some_type(program, Place.BODY).spelling
    program.step(f"{{ struct probe {{ char first; {inner} second; long third; }}; "
                 + absorb("__builtin_offsetof(struct probe, third) + 64 * _Alignof(struct probe)")
                 + " }")


@features(1.5)
def function_name(program):
    name = program.pick("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "__builtin_FUNCTION()")
    kept = program.fresh("v")
    form = program.pick("letter", "length", "printed", "kept")
    if form == "kept":
        program.add(local_scope(program), f"static const char *const {kept} = {name};")
        name = kept
    program.step({"length": absorb(f"sizeof({name}) + __builtin_strlen({name})"),
                  "printed": f'printf("%s\\n", {name});'}.get(form, absorb(f"{name}[x % 7]")))


@features(1.5)
def source_position(program):
    position = program.pick("__LINE__", "__COUNTER__", "__builtin_LINE()", "__builtin_COLUMN()",
                            "__builtin_strlen(__builtin_FILE_NAME())", "sizeof __FILE__")
    program.step(program.pick("", "x ^= n;   ", "x += __LINE__; ") + absorb(position))
    program.add(program.pick(Place.AFTER_LOOP, Place.MAIN_END), absorb(position))


@features(1)
def statement_expression(program):
    name, label = program.fresh("v"), program.fresh("label")
    inner = program.pick(
        f"U {name} = x; {name} * {name};",
        f"__label__ {label}; U {name} = x; if (x & 1) goto {label}; {name} /= 3; {label}:; {name};",
        f"U {name} = 0; for (int j = 0; j < 3; j++) {{ if (x >> j & 1) break; {name}++; }} {name};",
        "if (x % 11 == 0) continue; x >> 3;",
        f"typedef char {name}[{program.small_constant(Place.BODY)}]; sizeof({name});")
    program.step(absorb(f"({{ {inner} }})"))
