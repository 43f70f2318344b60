"""Output through buffers of every kind, and input that is hard to scan."""

from .feature import Family
from .program import AROUND_LOOP, Place, absorb, seldom

features = Family()


def print_to(program, stream):
    program.include("stdio.h")
    program.step(program.pick(
        f'fprintf({stream}, "%d %u\\n", i, x);',
        f'x += fprintf({stream}, "%*u;", (int)(x % {program.pick(9, 90, 300)}), x);',
        f'fputs(x & 1 ? "odd\\nline" : "even ", {stream});',
        f"fputc(x % 5 ? 'a' + x % 26 : x % 2 * '\\n', {stream});",
        f'x += fwrite("one\\0two\\nthree", 1, x % 14, {stream});',
        f'fprintf({stream}, "%x", x); fflush({program.pick(stream, stream, "0")});'))


@features(1.5)
def standard_output(program):
    program.step(program.pick('printf("%d %u\\n", i, x);', 'x += printf("%x ", x);',
                              'printf("%c", 32 + x % 90);', 'printf("a line\\n");'))


@features(1.5)
def buffered_streams(program):
    """On one pipe, the order of the bytes shows where each stream was flushed."""
    program.one_pipe = program.one_pipe or program.chance(0.85)
    for stream in ("stdout", "stderr"):
        if program.chance(0.7) and program.claim(f"buffer of {stream}"):
            size = program.pick(16, 100, 128, 200, 1024)
            program.add(Place.FILE, f"static char {stream}_buffer[{size}];")
            buffer = program.pick("0", f"{stream}_buffer", f"{stream}_buffer")
            mode = program.pick("_IOFBF", "_IOFBF", "_IOLBF", "_IONBF")
            program.add(Place.MAIN_START, f"setvbuf({stream}, {buffer}, {mode}, {size});")
    for stream in ("stdout", "stderr", program.pick("stdout", "stderr")):
        print_to(program, stream)


@features(0.8)
def output_file(program):
    name = program.fresh("v")
    program.add(Place.FILE, f"static FILE *{name}; static char *{name}_text; size_t {name}_size;")
    in_memory = program.chance(0.15)
    opening = (f"open_memstream(&{name}_text, &{name}_size)" if in_memory else
               f'fopen("{name}.txt", "{program.pick("w", "a", "w+")}")')
    program.add(Place.MAIN_START, f"{name} = {opening};")
    print_to(program, name)
    if in_memory:
        program.step(f"fflush({name}); {absorb(f'{name}_size')}")
    program.add(Place.MAIN_END, absorb(f"ftell({name})"), program.pick("", f"fclose({name});"))


def scan(program, call):
    """A statement that scans with `call`, which lacks only the format and its arguments."""
    word = program.pick("%15s", "%15[^ 7]", "%5c")
    allocated = program.pick("%ms", "%m[^ ]", "%3mc")
    return program.pick(
        f'{{ U word[4] = {{0}}; int from = 0, to = 0; x += {call}" %n{word}%n", &from,'
        " (char *)word, &to); x += word[0] + word[1] * 3 + word[2] + to - from; }",
        seldom(f'char *word = 0; if ({call}" {allocated}", &word) == 1)'
               " { *word ^= i; x += *word; free(word); }"),
        f'{{ short low = 0; char high = 0; x += {call}" %*[a-z]%3hd%*c%1hhx", &low, &high);'
        " x += low + high; }",
        f'{{ double real = 0; int used = 0; x += {call}"%*[^0-9]%3lf%n", &real, &used);'
        " x += used + (real > 20); }")


@features(1.5)
def standard_input(program):
    program.include("stdio.h", "stdlib.h")
    program.stdin = (f"printf 'key%s{program.pick('-', '@', '@')}value7 ab\\n'"
                     f" $(seq {program.pick(15, 200)}) | tr @ '\\000'")
    for _ in range(program.dice.randint(1, 2)):
        program.step(program.pick(
            scan(program, "scanf("), scan(program, "fscanf(stdin, "), scan(program, "scanf("),
            "{ U line[4] = {0}; x += !fgets((char *)line, 16, stdin);"
            " x += line[0] + line[1] * 3 + line[2] + line[3]; }",
            "{ size_t room = i % 16 == 11 ? 2 : 99; char *line = malloc(room);"
            " long got = getline(&line, &room, stdin);"
            " x += got > 1 ? got + line[got - 2] : 0; free(line); }",
            "{ int next = getchar(); x += next;"
            " if (x & 1) ungetc(next ^ (next > 0 && i == 11), stdin); }",
            "{ U block = 0; x += fread(&block, 1, x % 5, stdin); x += block + !feof(stdin); }"))
    program.add(Place.MAIN_END, absorb("getchar()"))


@features(1)
def scanned_string(program):
    program.include("stdio.h", "stdlib.h")
    program.step(scan(program, 'sscanf("key12 value7-3a rest of it" + x % 9, '))


@features(0.5)
def scanned_buffer(program):
    """A pointer starts at a constant, and scanf points it at a buffer that the loop changes."""
    program.include("stdio.h")
    name = program.fresh("v")
    program.add(program.pick(*AROUND_LOOP), f'char *{name} = "none";',
                f'if (sscanf("{"abcdefg" * 10}", "{program.pick("%ms", "%m[a-z]")}", &{name}) != 1)'
                " __builtin_trap();")
    program.step(f"{name}[i] = 'A' + (x + {name}[i + {program.pick(0, 1)}]) % 26;")
    program.add(Place.AFTER_LOOP, f"puts({name});")
