import os
import sys

import lit.formats

config.name = "specc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".test"]
config.excludes = ["faults", "hazards", "library", "outlining", "process", "released", "styles", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params["work"]
config.environment["PATH"] = os.pathsep.join(
    [lit_config.params["bin"], lit_config.params["llvm"], os.environ["PATH"]]
)
config.environment["SPECC_SELF_CHECK"] = "1"
config.substitutions += [
    ("%forced", "env SPECC_POLICY=always SPECC_SLAVES=2"),
    ("%counts", f"{sys.executable} {config.test_source_root}/counts.py"),
    ("%python", sys.executable),
    ("%build", os.path.dirname(lit_config.params["bin"])),
    ("%examples", f"{config.test_source_root}/../examples"),
    ("%styles", f"{config.test_source_root}/styles"),
]
