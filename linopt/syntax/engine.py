"""Runs the LALR tables over a `Source`. It knows no syntax beyond what the tables say.

Real IR repeats itself, so whole phrases are remembered by their text: an op, a type or a
dictionary that was seen before is pushed as one finished symbol.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from linopt.diagnostics import LinoptError
from linopt.ir.interned import MAX_NESTING
from linopt.syntax.reader import Actions, Reader
from linopt.syntax.source import MASK
from linopt.syntax.tables import load_tables

END = " $END"
_OPERATION = " operation"
_PHRASES = {
    " RESULT": _OPERATION,
    " OP_NAME": _OPERATION,
    " STRING": _OPERATION,
    "tensor": " tensor_type",
    "memref": " memref_type",
    "{": " dictionary",
}
"""The symbols worth remembering, by their first token."""

_FLAT_PHRASE = re.compile(r"\w+<[^<>\n]*>|\{[^{}=\n]*=[^{}\n]*\}").match
_LONGEST_PHRASE = 4096
_NESTING = {"(": 1, "[": 1, "{": 1, "<": 1, ")": -1, "]": -1, "}": -1, ">": -1}
_NESTING |= {" _ROW_START": 1, " HASH_OPEN": 1, " BANG_OPEN": 1}
_MASKS = frozenset({" VALUE", " RESULT", " MASKED"})
_MAY_HOLD_MASKS = (" STRING", " SYMBOL")

Matcher = Callable[[str, int], "re.Match[str] | None"]


class _Matchers(dict[str, Matcher]):
    """Compiles each terminal when a state first tries it."""

    def __missing__(self, terminal: str) -> Matcher:
        tables = load_tables()
        pattern = tables["regexes"][terminal] if terminal else tables["lexeme"]
        match = self[terminal] = re.compile(pattern, re.ASCII).match
        return match


_matchers = _Matchers()


@cache
def _bind(actions: Actions) -> list[tuple[Any, ...]]:
    return [
        (symbol, length, actions.get(name), plan, inline)
        for symbol, length, name, plan, inline in load_tables()["rules"]
    ]


def _operation_end(text: str, start: int) -> int:
    """Where an op would end if laid out as MLIR prints it, or -1. A wrong guess only misses."""
    limit = start + _LONGEST_PHRASE
    end = text.find("\n", start, limit)
    if end > 0 and text[end - 1] == "{":
        indent = text[text.rfind("\n", max(start - MAX_NESTING, 0), start) : start]
        close = text.find(indent + "}", end, limit)
        return text.find("\n", close + 1, limit) if close > 0 else -1
    return end


def run(reader: Reader, actions: Actions) -> Any:
    """Parse the reader's source, and return the value of the start rule."""
    tables = load_tables()
    rows, patterns, last_state = tables["states"], tables["patterns"], tables["last"]
    rules = _bind(actions)
    source = reader.source
    text = source.text
    lexeme = _matchers[""]

    def lex(state: int, offset: int) -> tuple[str | None, int, int]:
        found: Any = lexeme(text, offset)
        start, end = found.span(1)
        word = found[1] or END
        if word in rows[state]:
            return word, start, end
        for terminal in patterns[state]:
            if found := _matchers[terminal](text, start):
                return terminal, start, found.end()
        return None, start, end

    state = lexed_in = tables["first"]
    states, values, starts = [state], [None], [0]
    phrases: dict[tuple[str, str], tuple[int, dict[str | None, tuple[Any, int, int]]]] = {}
    open_phrases: list[tuple[str, int, int, int, int]] = []
    names_seen = counted = consumed = depth = 0
    token, start, end = lex(state, 0)
    value: Any
    while True:
        step = rows[state].get(token)
        if step is None:
            raise reader.unexpected(states, consumed, start)

        if step < 0:
            symbol, length, action, plan, inline = rules[~step]
            if inline and plan == (0,) and length == 1:
                state = states[-1] = rows[states[-2]][symbol]
                continue
            base = len(values) - length
            children: list[Any] = []
            for position in plan:
                if position is None:
                    children.append(None)
                elif position >= 0:
                    children.append(values[base + position])
                elif children:
                    children += values[base + ~position]
                else:
                    children = values[base + ~position]
            begin = starts[base] if length else start
            if inline and len(children) == 1:
                value = children[0]
            elif action is None:
                value = children
            else:
                reader.start, reader.end = begin, consumed
                try:
                    value = action(reader, *children)
                except LinoptError as error:
                    raise reader.locate(error) from None
            del states[base:], values[base:], starts[base:]
            state = rows[states[-1]][symbol]
            if state == last_state:
                return value
            states.append(state)
            values.append(value)
            starts.append(begin)
            while open_phrases and open_phrases[-1][1] >= base:
                phrase, at, first, expected_end, first_name = open_phrases[-1]
                if at == base and phrase != symbol and first == begin:
                    break
                open_phrases.pop()
                if phrase == symbol and expected_end == consumed and reader.unique_until <= first:
                    key = symbol, text[first:consumed]
                    followers = phrases.setdefault(key, (lexed_in, {}))[1]
                    followers[token] = value, first_name, first
            continue

        if token in _PHRASES and (symbol := _PHRASES[token]) in rows[state]:
            if symbol == _OPERATION:
                stop = _operation_end(text, start)
            else:
                stop = flat.end() if (flat := _FLAT_PHRASE(text, start)) else -1
            if stop > 0:
                names_seen += text.count(MASK, counted, start)
                counted = start
                known = phrases.get((symbol, text[start:stop]))
                # The same text is the same phrase only if the same kind of token follows.
                if known and (following := lex(known[0], stop))[0] in known[1]:
                    value, first_name, first = known[1][following[0]]
                    if symbol == _OPERATION:
                        value = value[0], names_seen - first_name, start - first
                    state = rows[state][symbol]
                    states.append(state)
                    values.append(value)
                    starts.append(start)
                    lexed_in, consumed = known[0], stop
                    token, start, end = following
                    continue
                open_phrases.append((symbol, len(values), start, stop, names_seen))

        value = text[start:end]
        tag = None
        if token in _NESTING:
            depth += _NESTING[token]
            if depth > MAX_NESTING:
                raise source.error(f"nesting is deeper than the limit of {MAX_NESTING}", start)
        elif token in _MASKS:
            names_seen += text.count(MASK, counted, start)
            counted = start
            value = names_seen, reader.result_number(value, start) if "#" in value else 0
        elif token == " OP_NAME":
            tag, value = reader.custom_op(value, start)
        elif token in _MAY_HOLD_MASKS and MASK in value:
            value = reader.original(start, end)
        state = lexed_in = step
        states.append(state)
        values.append(value)
        starts.append(start)
        consumed = end
        if tag is None:
            token, start, end = lex(state, end)
        else:
            token, start = tag, end
