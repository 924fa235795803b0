"""Keeps the interpreter busy with everyday work. Usage: mixed.py SECONDS"""

import ast
import difflib
import json
import random
import re
import sys
import time
import zlib
from pathlib import Path


def work(source: str, chance: random.Random) -> int:
    words = re.findall(r"[A-Za-z_]\w+", source)
    chance.shuffle(words)
    tree = ast.dump(ast.parse(source))
    rows = json.loads(json.dumps([{"word": word, "size": len(word)} for word in sorted(words)]))
    alike = difflib.SequenceMatcher(None, words[:1500], words[1500:3000]).ratio()
    return len(zlib.compress(tree.encode())) + len(rows) + int(alike)


def main() -> None:
    source = Path(difflib.__file__).read_text()
    chance = random.Random(1)
    while time.process_time() < float(sys.argv[1]):
        work(source, chance)


if __name__ == "__main__":
    main()
