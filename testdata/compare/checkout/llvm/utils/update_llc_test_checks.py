"""A stand-in for LLVM's script of this name, which no package that the tests install has.

It is called as that one is, with `llc` on PATH, and takes only tests with one plain RUN line.
"""

import re
import subprocess
import sys
from pathlib import Path


def checks_for(name: str, assembly: str) -> str:
    body = assembly.split(f"\n{name}:")[1].split("func_end")[0]
    lines = [" ".join(line.split()) for line in body.splitlines() if re.match(r"\t[a-z]", line)]
    return "".join([f"; CHECK-LABEL: {name}:\n", *(f"; CHECK: {line}\n" for line in lines)])


def update(test: Path) -> None:
    text = re.sub(r"(?m)^; CHECK.*\n", "", test.read_text())
    command = text.split("RUN:")[1].split("|")[0].replace("< %s", "").split()
    assembly = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    test.write_text(re.sub(r"define .*@(\w+).*\n", lambda it: it[0] + checks_for(it[1], assembly), text))


for path in sys.argv[1:]:
    update(Path(path))
