"""State that the C library keeps for the program, set before the loop and looked at after it."""

from .feature import RARE, Family
from .pragmas import float_arithmetic
from .program import AROUND_LOOP, Place, absorb, seldom

features = Family()


@features(1.5)
def errno(program):
    program.include("errno.h", "stdlib.h")
    name = program.fresh("v")
    program.add(Place.FILE, "double log(double), exp(double), sqrt(double), pow(double, double);",
                f"double {name}[65];")
    program.add(Place.BLOCK, f"double {name}_sum = -1;", f"errno = {program.pick(0, 'EINTR')};")
    for _ in range(program.dice.randint(1, 3)):
        program.step(program.pick(
            f"{name}[i] = log({name}_sum); {name}_sum -= x % 9;",
            f"{name}[i] = exp(700.0 + x % 20);",
            f"{name}[i] = sqrt(x % 9 - 1.5);",
            f"{name}_sum -= pow(x % 3, -1.5) > 1;",
            absorb('strtol(x & 1 ? "99999999999999999999" : "12", 0, 10)'),
            absorb('strtod(x & 2 ? "1e999" : "1.5", 0) > 2'),
            "errno = x % 30;", absorb("errno"), "if (errno == ERANGE) errno = 0, x++;"))
    program.add(Place.AFTER_LOOP, absorb("errno"), absorb(f"{name}[9] > {name}_sum"))


@features(1.2)
def rand(program):
    program.include("stdlib.h")
    name = program.fresh("v")
    program.add(Place.FILE, f"static int {name}[64];")
    program.add(program.pick(Place.MAIN_START, *AROUND_LOOP), program.pick(
        "srand(x);", "srand(x);", "srandom(7);", absorb("rand()"), absorb("random()"),
        f"initstate(x, (char *){name}, {program.pick(8, 32, 128, 256)});"))
    program.step(program.pick(
        absorb("rand()"), absorb("random()"), f"srand(i); {absorb('rand()')}",
        "for (int j = x % 3; j > 0; j--) x += rand();", "{ U seed = x; x += rand_r(&seed); }"))
    program.add(Place.MAIN_END, absorb("rand()"), absorb(f"{name}[1]"))


@features(1.2)
def rand48(program):
    program.include("stdlib.h")
    name = program.fresh("v")
    program.add(Place.FILE, f"static unsigned short {name}[7] = {{1, 2, 3, 5, 7, 9, 11}},"
                f" *{name}_saved = {name};")
    program.add(program.pick(Place.MAIN_START, *AROUND_LOOP), program.pick(
        "srand48(x);", f"srand48(x); {name}_saved = seed48({name});", f"lcong48({name});"))
    program.step(program.pick(
        absorb("lrand48()"), absorb("mrand48()"), absorb("drand48() * 999"),
        f"srand48(i); {absorb('lrand48()')}", absorb(f"erand48({name}) * 999"),
        "{ unsigned short own[3] = {x, i, 1}; x += (U)(erand48(own) * 999); }"))
    program.add(Place.MAIN_END, absorb(f"{name}_saved[1]"), absorb("lrand48()"))


@features(0.4)
def wrapped_function(program):
    """The linker sends a library function's calls to the program."""
    name, declaration, call = program.pick(
        ("rand", "int @(void)", "rand()"), ("lrand48", "long @(void)", "lrand48()"),
        ("cbrt", "double @(double)", "cbrt(x)"))
    if program.claim(f"wrapped {name}"):
        program.flags.append(f"-Wl,--wrap={name}")
        definition = declaration.replace("@", f"__wrap_{name}").replace("(double)", "(double r)")
        result = "r / 2" if name == "cbrt" else "(state = state * 69069 + 1) >> 8"
        program.add(Place.FILE, declaration.replace("@", name) + ";")
        program.add(Place.FILE_END, f"{definition} {{ static U state; return {result}; }}")
        program.step(absorb(call))


@features(0.6)
def strtok(program):
    program.include("string.h")
    name = program.fresh("v")
    program.add(Place.FILE, f'static char {name}[] = "{"ab,c;def " * 12}";')
    program.add(Place.MAIN_START, absorb(f'*strtok({name}, ",")'))
    following = '{ char *word = strtok(0, ",; "); x += word ? strlen(word) : 9; }'
    program.step(program.pick(seldom(following), absorb(f"strlen({name} + i)")))
    program.add(Place.MAIN_END, following)


@features(0.6)
def locale(program):
    program.include("locale.h", "stdio.h", "stdlib.h", "ctype.h")
    program.add(program.pick(Place.MAIN_START, *AROUND_LOOP),
                absorb(f'!setlocale({program.pick("LC_ALL", "LC_CTYPE")}, "C.UTF-8")'))
    program.step(program.pick(
        absorb("MB_CUR_MAX"), absorb("toupper(x & 255) + !isalpha(x >> 8 & 255)"),
        '{ char text[16]; x += snprintf(text, sizeof text, "%lc", 160 + x % 999); }',
        'printf("%ls\\n", L"caf\\xe9");',
        '{ int wide = 0; x += sscanf("\\xc3\\xa9", "%lc", &wide); x += wide; }',
        'if (i == 12) setlocale(LC_ALL, "C"); x += MB_CUR_MAX;'))


@features(0.7)
def floating_environment(program):
    # Another pragma could withdraw the access.
    if not program.claim("floating point"):
        return
    program.include("fenv.h")
    program.add(Place.FILE_START, "#pragma STDC FENV_ACCESS ON")
    mode = program.pick("FE_UPWARD", "FE_DOWNWARD", "FE_TOWARDZERO")
    program.add(program.pick(Place.MAIN_START, *AROUND_LOOP), f"fesetround({mode});")
    program.add(Place.BLOCK, "feclearexcept(FE_ALL_EXCEPT);")
    float_arithmetic(program)
    program.step(program.pick(
        absorb("1.0 / (x % 16) > 0.2"), absorb("1e300 * (x % 16 ? 1 : 1e300) > x"),
        absorb("1.0L / (x % 16) > 0.2"), "if (i == 12) fesetround(FE_TONEAREST);",
        'printf("%.2f\\n", x % 999 / 7.0);', absorb("__builtin_lrint(x % 99 / 4.0)")))
    program.add(Place.AFTER_LOOP, absorb("fetestexcept(FE_DIVBYZERO | FE_OVERFLOW)"),
                absorb("fegetround()"))


@features(1.5)
def strings(program):
    program.include("stdio.h", "stdlib.h", "string.h")
    text = program.fresh("v")
    program.add(program.pick(Place.FILE, *AROUND_LOOP, Place.BODY), f'char {text}[48] = "";')
    use = program.pick(
        f"x += strlen({text}) + atoi({text} + 5);",
        f"{{ char *end; x += strtoul({text}, &end, 8); x += end - {text}; }}",
        f'strncpy({text} + 1, "ab", x % 9); x += {text}[5];',
        f'strncat({text}, "tail", x % 6); x += strcspn({text}, "7l");',
        f"{{ char *copy = strndup({text}, x % 7); x += strlen(copy); free(copy); }}",
        seldom(f'int count; x += snprintf({text}, x % 6, "%x%n", x, &count); x += count;'),
        f'x += snprintf({text}, x % 6, "%x", x); x += {text}[3];',
        seldom(f'sprintf({text}, "%2$s%1$*3$d", i, "a", 4); x += {text}[3];'),
        f'x += snprintf({text}, 9, "%c%.3s", 0, "abcdef"); x += {text}[2];')
    program.step(f'sprintf({text}, "%08u", x); {use}')


@features(RARE)
def file_mapped_twice(program):
    """Each iteration reads at one address what the one before it wrote at another."""
    program.include("stdio.h", "sys/mman.h", "unistd.h")
    name = program.fresh("v")
    mapping = "mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)"
    program.add(Place.FILE, f"static U *{name}, *{name}_too;")
    program.add(Place.MAIN_START, "{ int file = fileno(tmpfile()); x += ftruncate(file, 4096);",
                f"  {name} = {mapping};", f"  {name}_too = {mapping}; }}")
    program.add(Place.BODY, f"x += {name}[i]; {name}_too[i + 1] = x;")


@features(RARE)
def fortified(program):
    program.demand_flag("fortify", "-D_FORTIFY_SOURCE=1")
    strings(program)
