"""Makes inputs with one token damaged."""

import random
import re
from pathlib import Path

import linopt

LIT = Path(__file__).parents[1] / "lit"
_TOKEN = re.compile(r'"[^"\n]*"|(?<=[\d?])x|\d+(?:\.\d+(?:e[-+]\d+)?)?|[%#^@!]?[\w$.]+|->|\S')
_ODD_TOKENS = ("0", "1", "-1", "7", "99999999999999999999", "1.5", "?", "f32", "i1", "index", "[]")


def is_accepted(text):
    try:
        linopt.parse(text)
    except linopt.LinoptError:
        return False
    return True


def small_parts(folder):
    """The `// -----` parts of the files under `folder`, without comments."""
    files = sorted(folder.glob("**/*.mlir"))
    parts = [part for path in files for part in re.split(r"// -----+", path.read_text())]
    parts = [re.sub(r"(?m)^\s*//.*\n| //.*", "", part) for part in parts]
    return [part for part in parts if 20 < len(part) < 4000]


def damage(text, generator):
    """`text` with one token deleted, doubled or replaced."""
    tokens = list(_TOKEN.finditer(text))
    victim = generator.choice(tokens)
    word = victim[0]

    def kind(token):
        return "name" if token[0].isalpha() else "number" if token[0].isdigit() else token[0]

    alike = [token[0] for token in tokens if token[0] != word and kind(token[0]) == kind(word)]
    replacements = [
        "",
        f"{word} {word}",
        generator.choice(tokens)[0],
        generator.choice(_ODD_TOKENS),
        *generator.choices(alike or [""], k=3),
    ]
    return text[: victim.start()] + generator.choice(replacements) + text[victim.end() :]


def damaged_inputs(parts, count, seed):
    generator = random.Random(seed)
    return [damage(generator.choice(parts), generator) for _ in range(count)]
