"""Pragmas before, inside and after the function, and arithmetic that shows which are in force."""

from .feature import Family
from .flags import fused_multiply_add
from .program import AROUND_LOOP, LOCAL_SCOPES, Place, absorb
from .queries import layout_in_loop

features = Family()

FILE_PLACES = (Place.FILE_START, Place.BEFORE_FUNCTION, Place.AFTER_FUNCTION, Place.FILE_END)
# Not contract(fast) or reassociate(on), under which Clang may round as it likes.
FLOAT_PRAGMAS = (
    "STDC FP_CONTRACT OFF", "STDC FP_CONTRACT OFF", "STDC FP_CONTRACT ON", "STDC FENV_ACCESS ON",
    "clang fp contract(off)", "clang fp contract(on)", "clang fp exceptions(maytrap)",
    "clang fp eval_method(double)",
    "float_control(precise, on)", "float_control(except, on)", "STDC CX_LIMITED_RANGE ON",
)


def spell(program, pragma):
    return program.pick(f"#pragma {pragma}", f"#pragma {pragma}", f'_Pragma("{pragma}")')


@features(1.5)
def pragma_pack(program):
    begin, end = program.pick(
        (Place.BEFORE_FUNCTION, Place.AFTER_FUNCTION), (Place.FUNCTION, Place.AFTER_LOOP),
        (Place.BLOCK, Place.BODY), (Place.BODY, Place.AFTER_LOOP), (Place.BODY, None),
        (Place.AFTER_LOOP, None), (Place.AFTER_FUNCTION, None), (Place.FILE_END, None))
    program.add(begin, spell(program, f"pack(push, {program.pick(1, 2, 4)})"))
    layout_in_loop(program)
    if end:
        program.add(end, spell(program, "pack(pop)"))
    program.add(Place.MAIN_END, absorb("sizeof(struct { char first; long second; })"))


@features(1.5)
def float_arithmetic(program):
    """The last bits tell whether products were fused, and in what width they were formed."""
    real, name = program.pick("float", "double"), program.fresh("v")
    bits = {"float": "U", "double": "unsigned long"}[real]
    program.add(program.pick(*AROUND_LOOP), f"{real} {name} = 1 / ({real})(x % 50 + 3);")
    program.step(f"{{ {real} r = x % 997 / ({real})991; union {{ {real} value; {bits} bits; }} sum;"
                 f" sum.value = (r * r - {name}) * r + {name}; {absorb('sum.bits')}"
                 + program.pick(" }", " }", f" {name} = r * r + {name} / 2; }}"))


@features(2)
def pragma_float(program):
    if program.decisions.setdefault("floating point", "pragmas") != "pragmas":
        return
    pragma = spell(program, program.pick(*FLOAT_PRAGMAS))
    form = program.pick("file", "block", "block", "pushed", "inner block", "other function")
    if form == "file":
        program.add(program.pick(*FILE_PLACES), pragma)
    elif form == "block":
        program.leading_pragmas[program.pick(*LOCAL_SCOPES)].append(pragma)
    elif form == "pushed":
        program.add(Place.BEFORE_FUNCTION, "#pragma float_control(push)", pragma)
        program.add(Place.AFTER_FUNCTION, "#pragma float_control(pop)")
    elif form == "inner block":
        program.add(Place.BODY, "{", pragma)
        float_arithmetic(program)
        program.add(Place.BODY, "}")
    else:
        name = program.fresh("f")
        program.add(Place.FILE, f"static double {name}(double r) {{", pragma,
                    "  return (r * r - 0.3) * 0x1p60;", "}")
        program.step(absorb(f"(long){name}(x % 97 / 101.0)"))
    float_arithmetic(program)
    if program.chance(0.7):
        fused_multiply_add(program)


@features(1.5)
def pragma_loop(program):
    pragma = spell(program, program.pick(
        "clang loop unroll(disable)", "clang loop unroll_count(2)", "clang loop vectorize(enable)",
        "clang loop interleave_count(2)", "clang loop distribute(enable)", "unroll 2", "nounroll",
        "GCC unroll 2"))
    if program.chance(0.7) and program.claim("loop hint"):
        program.add(Place.LOOP_HINTS, pragma)
    else:
        program.add(Place.BODY, "{", pragma, "for (int j = 0; j < n / 8; j++) x = x * 5 + j; }")


@features(0.7)
def pragma_around_function(program):
    begin, end = program.pick(
        ("clang attribute push(__attribute__((noinline)), apply_to = function)",
         "clang attribute pop"),
        ("GCC visibility push(hidden)", "GCC visibility pop"),
        ("GCC diagnostic push", "GCC diagnostic pop"),
        ("ms_struct on", "ms_struct off"),
        ("options align=packed", "options align=reset"))
    if program.claim("pragma around function"):
        program.add(Place.BEFORE_FUNCTION, f"#pragma {begin}")
        program.add(Place.AFTER_FUNCTION, f"#pragma {end}")
        program.step(absorb("sizeof(struct { char first : 3; long second : 9; short third; })"))
