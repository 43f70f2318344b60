"""Hold the runtime's decoder against LLVM's disassembler: check_decoder.py DECODE FILE...

Lengths must agree. No access may be smaller than LLVM's, a plain store must be exact, and nothing
may change memory or the stack pointer, or read a flag, unnoticed.
"""

import re
import subprocess
import sys

SIZES = {"byte": 1, "word": 2, "dword": 4, "qword": 8, "tbyte": 10, "xmmword": 16, "ymmword": 32}
READS_FIRST = re.compile(r"(cmp|test|bt|push|call|jmp|i?mul|i?div|fi?(ld|add|sub|mul|div|com)[rp]?)$")
ONLY_STORES = re.compile(r"v?(mov|p?extr)|set|fi?st|fnstcw")
READS_FLAGS = re.compile(r"j(?!mp)|set|f?cmov|adc|adox|sbb|rc[lr]$|lahf|cmc")
SETS_FLAGS = re.compile(r"(add|sub|and|x?or|cmp|test|v?u?comis[sd])$")
NO_ACCESS = re.compile(r"nop|prefetch|movs[bwdq]?$|stos")


def instructions(path):
    # With a separate file of debug information, it would show that file's empty sections.
    listing = subprocess.run(["llvm-objdump", "-d", "-M", "intel", "--no-leading-addr",
                              "--debug-file-directory=/nonexistent", path],
                             capture_output=True, text=True, check=True).stdout
    for code, text in re.findall(r"^ *((?:[0-9a-f]{2} )+) *\t([^#<\n]+)", listing, re.MULTILINE):
        name, _, operands = re.sub(r"^((rep|repne|lock|notrack|addr32)\s+)+", "", text).partition("\t")
        yield code, (name.strip(), operands.strip())


def problem(code, name, operands, answer):
    length, use, size, moves_stack, flags = answer.split()
    first = operands.split(",")[0]
    if int(length) != len(code.split()):
        return "length"
    if (first in ("rsp", "esp") and not READS_FIRST.match(name) and moves_stack == "0"
            and not re.match(r"(add|sub) rsp, -?0x", f"{name} {operands}")):
        return "stack pointer"
    if (flags == "reads") != bool(READS_FLAGS.match(name)) or (flags == "sets" and not SETS_FLAGS.match(name)):
        return "flags"
    memory = re.search(r"(\w+) ptr", operands)
    if not memory or "fs:[0x28]" in operands or (NO_ACCESS.match(name) and "xmm" not in operands):
        return None if use == "none" else "no access"
    wanted = "read"
    if name == "xchg" or ("ptr" in first and not READS_FIRST.match(name)):
        wanted = "write" if ONLY_STORES.match(name) else "update"
    if use != wanted:
        return f"should {wanted}"
    real = SIZES[memory.group(1)]
    return "size" if int(size) < real or (use == "write" and int(size) != real) else None


def main():
    known = {code: text for path in sys.argv[2:] for code, text in instructions(path) if text[1]}
    answers = subprocess.run([sys.argv[1]], input="\n".join(known) + "\n", capture_output=True,
                             text=True, check=True).stdout.splitlines()
    decoded = [(code, *text, answer) for (code, text), answer in zip(known.items(), answers, strict=True)
               if answer != "unknown"]
    wrong = [f"{why}: {each}" for each in decoded if (why := problem(*each))]
    print(f"{len(decoded)} of {len(known)} instructions decoded, {len(wrong)} wrong", *wrong[:40], sep="\n")
    return 1 if wrong or len(decoded) < 0.9 * len(known) or len(decoded) < 50_000 else 0


if __name__ == "__main__":
    sys.exit(main())
