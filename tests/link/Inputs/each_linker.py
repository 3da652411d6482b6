"""A lit format that runs each test once for each linker.

In a test, %ld is the linker's name, which is also a lit feature, and %link is clang linking
through the plugin with it. `lit -Dstock` links with LLVM's own LTO instead, which shows whether an
XFAIL is the linker's fault or ours.
"""

import copy
from typing import Any, Iterator

import lit.formats  # type: ignore
import lit.Test  # type: ignore

LINKERS = ("gold", "bfd", "lld", "mold")


class LinkerTest(lit.Test.Test):  # type: ignore
    def getFullName(self) -> str:
        return f"{super().getFullName()} ({self.config.linker})"

    def getExecPath(self) -> str:
        shape = ".split" if "split" in self.config.available_features else ""
        return f"{super().getExecPath()}.{self.config.linker}{shape}"


class EachLinker(lit.formats.ShTest):  # type: ignore
    def getTestsForPath(self, suite: Any, path: Any, lit_config: Any, config: Any) -> Iterator[Any]:
        if not path[-1].endswith(".test"):
            return
        for linker in LINKERS:
            route = linker
            if "stock" not in lit_config.params:
                route = f"funcspec -Wl,--funcspec=linker={linker}"
            own = copy.copy(config)
            own.linker = linker
            own.available_features = config.available_features | {linker}
            own.substitutions = [
                ("%link", f"%cc -O2 -flto -fuse-ld={route}"),
                ("%ld", linker),
            ] + config.substitutions
            yield LinkerTest(suite, path, own)
