"""How the loop's function, and the functions and objects that it uses, are declared."""

from .feature import Family
from .flags import processor_has
from .program import Parameter, Place, Result, absorb, seldom

features = Family()


def some_extension(program):
    return program.pick("sse2", *filter(processor_has, ("popcnt", "avx2", "fma", "bmi2")))


@features(2)
def function_attribute(program):
    attribute = program.pick("noinline", "noinline", "always_inline", "cold", "hot", "aligned(64)",
                             "flatten", "minsize", "used", "nothrow", "no_builtin",
                             'section(".text.subject")', "no_stack_protector")
    # A function with a target cannot be inlined into one without.
    if program.claim("target" if attribute == "always_inline" else attribute):
        program.attributes.append(attribute)


@features(1)
def target_attribute(program):
    if program.claim("target"):
        program.attributes.append(f'target("{some_extension(program)}")')
        program.step(absorb("__builtin_popcount(x)"))


@features(2)
def called_function(program):
    """A helper that may write through its pointer, and that is reached in some indirect way."""
    name, cells = program.fresh("f"), program.fresh("v")
    signature = "(U *p, U x)"
    body = program.pick("{ return *p + x / 3; }", "{ return p[1] = *p * 3 + x; }")
    plain = program.pick("noinline", "always_inline", "cold", "aligned(32)", "weak", "ms_abi",
                         "preserve_most", "overloadable", f'target("{some_extension(program)}")')
    real = f"U {name}_real{signature} {body}"
    program.add(Place.FILE, f"static U {cells}[66] = {{1, 2, 3}};", program.pick(
        *[f"__attribute__(({plain})) U {name}{signature} {body}"] * 3,
        f'__attribute__((target_clones("avx2", "default"))) U {name}{signature} {body}',
        f'{real} U {name}{signature} __attribute__((alias("{name}_real")));',
        f'{real} static U {name}{signature} __attribute__((weakref("{name}_real")));',
        f'{real} U {name}{signature} __asm__("{name}_real");',
        f"{real} static void *{name}_choose(void) {{ return {name}_real; }}"
        f' U {name}{signature} __attribute__((ifunc("{name}_choose")));'))
    call = absorb(f"{name}({cells} + {program.pick('i', 'x % 64', '0')}, x)")
    program.step(program.pick(call, seldom(call)))
    program.add(Place.MAIN_END, absorb(f"digest({cells}, 66)"))


@features(1)
def hidden_caller(program):
    """The arrays lie apart in the calls that are plain to see, and overlap in one that is not."""
    if not program.claim("detour"):
        return
    program.add(Place.FILE, "static U source[66] = {1, 2, 3}, target[66];")
    program.parameters += [Parameter("const U *from", "from", "source", "target"),
                           Parameter("U *to", "to", "target")]
    attribute = program.pick('target_clones("avx2", "default")', "weak", "noinline")
    program.detour = f"__attribute__(({attribute}))"
    program.add(Place.BODY, "x += from[i]; to[i + 1] = x;")
    program.add(Place.MAIN_END, absorb("digest(target, 66)"))


@features(1)
def aliased_object(program):
    """Two names for one array tie each iteration to the one before."""
    name = program.fresh("v")
    program.add(Place.FILE, f"U {name}[66] = {{1}};", program.pick(
        f'extern U {name}_too[66] __attribute__((alias("{name}")));',
        f'extern U {name}_too[66] __attribute__((weak, alias("{name}")));'))
    # The optimizer may take two names for two objects, so it must not see this access.
    program.add(Place.FILE, f"__attribute__((noinline, optnone)) static U {name}_get(int i)"
                f" {{ return {name}_too[i]; }}")
    program.step(f"{absorb(f'{name}_get(i)')} {name}[i + 1] = x;")
    program.add(Place.MAIN_END, absorb(f"digest({name}, 66)"))


@features(0.8)
def object_attribute(program):
    name = program.fresh("v")
    attribute = program.pick("weak", "used", "common", 'visibility("hidden")', "aligned(4096)",
                             f'section(".data.{name}")')
    program.add(Place.FILE, f"U {name}[65] __attribute__(({attribute}));",
                f"__attribute__((constructor)) static void {name}_fill(void) {{ {name}[3] = 7; }}")
    program.step(program.pick(absorb(f"{name}[x % 5]"), f"{name}[i] += x;"))
    program.add(Place.MAIN_END, absorb(f"digest({name}, 65)"))


@features(0.3)
def absent_weak_function(program):
    name = program.fresh("f")
    program.add(Place.FILE, f"U {name}(U) __attribute__((weak));")
    program.step(absorb(f"{name} ? {name}(x) : 5"))


@features(1)
def old_style(program):
    if not program.demand_flag("standard", "-std=gnu17"):
        return
    program.old_style = program.chance(0.7)
    name = program.fresh("f")
    if program.old_style:
        narrow = program.pick("float", "char", "short")
        program.parameters.append(
            Parameter(f"{narrow} {name}_step", f"{name}_step", f"({narrow})argc"))
        program.step(absorb(f"{name}_step + sizeof {name}_step"))
    program.add(program.pick(Place.FILE, Place.FUNCTION, Place.BODY), f"U {name}();")
    program.step(absorb(f"{name}(x, (char)i, (float)(x % 9))"))
    program.add(Place.FILE_END, f"U {name}(x, small, part) U x; char small; float part;",
                "{ return x / 2 + (U)(small * part); }")


@features(1.5)
def result_type(program):
    if not program.claim("result"):
        return
    program.add(Place.FILE, "struct wide { U parts[9]; }; struct pair { float real; U whole; };")
    program.result = program.pick(
        Result("void", ""), Result("char"), Result("double"), Result("long double"),
        Result("unsigned __int128"), Result("_Complex double", "x", "__real__ result"),
        Result("U *", "(out + (x) % 65)", "result - out"),
        Result("struct wide", "(struct wide){{[7] = x}}", "result.parts[7]"),
        Result("struct pair", "(struct pair){1, x}", "result.whole"))


@features(0.7)
def variadic_function(program):
    name = program.fresh("f")
    program.add(Place.FILE, f"static U {name}(int count, ...) {{",
                "  __builtin_va_list rest; __builtin_va_start(rest, count);",
                "  U x = __builtin_va_arg(rest, U);",
                "  if (count > 1) x += (U)__builtin_va_arg(rest, double);",
                "  __builtin_va_end(rest); return x;", "}")
    program.step(absorb(f"{name}(1 + (i & 1), x, x % 9 * 1.5)"))
