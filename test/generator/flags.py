"""Options that both compilers get."""

from functools import cache
from pathlib import Path

from .feature import Family

features = Family()


@cache
def processor_has(extension):
    return extension in Path("/proc/cpuinfo").read_text().split()


@features(2.5)
def optimization_level(program):
    program.demand_flag("optimization", program.pick("-O0", "-O1", "-O1", "-O3", "-Os"))


@features(1.5)
def standard(program):
    program.demand_flag("standard", "-std=" + program.pick("gnu89", "c99", "c11", "gnu23", "c23"))


@features(1)
def native(program):
    program.demand_flag("processor", "-march=native")


@features(0.3)
def fused_multiply_add(program):
    if processor_has("fma"):
        program.demand_flag("fused", "-mfma")


@features(1)
def debug_information(program):
    program.demand_flag("debug", "-g")


@features(1.5)
def code_option(program):
    flag = program.pick("-funsigned-char", "-fshort-enums", "-fwrapv", "-fno-strict-aliasing",
                        "-fcommon", "-fPIC", "-fno-builtin", "-fstack-protector-all",
                        "-fno-omit-frame-pointer", "-ffunction-sections", "-fno-inline",
                        "-fexceptions", "-ftrivial-auto-var-init=pattern", "-fvisibility=hidden")
    program.demand_flag(flag, flag)
