"""Hold the table of library functions against the headers: library_coverage.py MASTER_ONLY FOLDER

One loop calls every function that the headers declare, and each form that glibc has of it for
_FORTIFY_SOURCE or C23. Tasks must be able to call all that the list does not name, and none that
it does. The link shows that each has its stand-in.
"""

import re
import subprocess
import sys
from pathlib import Path

HEADERS = "complex ctype inttypes math stdio stdlib string strings time unistd wchar wctype"
FLAGS = ["-std=c17", "-D_XOPEN_SOURCE=700", "-w"]
# A loop may read a clock only once, so each gets its own.
CLOCKS = ("clock", "clock_gettime", "time")


def run(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def parameter_counts(folder):
    (folder / "headers.c").write_text("".join(f"#include <{name}.h>\n" for name in HEADERS.split()))
    run("gcc", *FLAGS, "-fsyntax-only", "-aux-info", folder / "declared", folder / "headers.c")
    found = re.findall(r"extern .*?\b([a-z]\w*) \((?!\*)(.*)\);", (folder / "declared").read_text())
    return {name: re.sub(r"\(.*?\)", "", parameters).count(",") + 1 for name, parameters in found}


def call(name, count):
    """Nothing runs, so only the arguments matter that the compiler looks at."""
    arguments = ["data"] * count
    if name == "fopen":
        arguments[1] = '"r"'
    if name == "qsort":
        arguments[3] = "compare"
    if name in ("memcmp", "bcmp"):
        arguments[2] = "(long)i"
    return f"{name}({', '.join(arguments)});"


def main():
    listing, folder = map(Path, sys.argv[1:])
    counts = parameter_counts(folder)
    exported = set(re.findall(r" (\w+)@@", run("nm", "-D", run("gcc", "-print-file-name=libc.so.6").strip())))
    stems = {form: name for name in counts
             for form in (name, f"__{name}_chk", f"__isoc99_{name}", f"__isoc23_{name}")
             if form == name or form in exported}
    calls = {form: call(form, counts[name] + (2 if form.endswith("_chk") else 0)) for form, name in stems.items()}
    cases = [f"case {number}: {text} break;" for number, (form, text) in enumerate(calls.items())
             if form not in CLOCKS]
    bodies = ["switch (i) {\n" + "\n".join(cases) + "}", *(calls[name] for name in CLOCKS)]
    (folder / "calls.c").write_text(
        "".join(f"void {form}();\n" for form in calls)
        + "static int compare(void *left, void *right) { return left < right; }\n"
        + "int main(int n, char **data) {\n"
        + "".join(f"for (int i = 0; i < n; i++) {{ {body} }}\n" for body in bodies) + "}\n")
    run("specc", *FLAGS, "-fno-builtin", "--effort=10", folder / "calls.c", "-o", folder / "calls", "-lm")

    refused = set(re.findall(r"calls (\w+) at ", (folder / "calls").read_text("latin-1")))
    listed = set(re.sub(r"#.*", "", listing.read_text()).split())
    wanted = {form for form, name in stems.items() if name in listed or form in listed}
    print(f"tasks can call {len(stems) - len(refused)} of {len(stems)} functions")
    for complaint, names in (("not in the table", refused - wanted), ("listed, but callable", wanted - refused)):
        if names:
            print(f"{complaint}:", *sorted(names))
    return int(refused != wanted)


if __name__ == "__main__":
    sys.exit(main())
