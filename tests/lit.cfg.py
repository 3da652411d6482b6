"""The lit suite. Run one directory of it with `lit BUILD/tests/DIRECTORY`."""

import os
import platform
import shlex
import sys
from typing import Any

import lit.formats  # type: ignore

config: Any = globals()["config"]  # lit runs this file with `config` already defined

config.name = "funcspec-lto"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".test"]
config.excludes = ["Inputs"]
config.available_features.add(platform.machine())
config.available_features.add(f"llvm-{config.environment['FUNCSPEC_LLVM_MAJOR']}")
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "tests")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_bin_dir, os.environ["PATH"]]
)


def quoted(*parts: str) -> str:
    return shlex.quote(os.path.join(*parts))


plugin = quoted(config.build_dir, "lib", "funcspec-lto.so")
config.substitutions += [
    ("%plugin", plugin),
    ("%llvmgold", quoted(config.llvm_lib_dir, "LLVMgold.so")),
    ("%build", quoted(config.build_dir)),
    ("%cc", quoted(config.llvm_bin_dir, "clang")),
    ("%cxx", quoted(config.llvm_bin_dir, "clang++")),
    ("%fc", quoted(config.llvm_bin_dir, "flang-new")),
    ("%opt", quoted(config.llvm_bin_dir, "opt") + " -load-pass-plugin=" + plugin),
    ("%cases", quoted(config.test_source_root, "programs", "cases")),
    ("%python", quoted(sys.executable)),
]
