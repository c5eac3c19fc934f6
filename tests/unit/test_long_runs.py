"""Rewrites that treat a long run of ops at once."""

import linopt


def test_many_adjacent_ifs_become_one():
    count = 40
    ifs = "".join(
        f"""%r{i + 1} = scf.if %c -> i32 {{
          %x = "x.step"(%r{i}) : (i32) -> i32
          scf.yield %x : i32
        }} else {{
          scf.yield %r{i} : i32
        }}
        """
        for i in range(count)
    )
    text = f"func.func @f(%c: i1, %r0: i32) -> i32 {{ {ifs} return %r{count} : i32 }}"
    module = linopt.parse(text)
    module.run("canonicalize")
    (merged,) = [op for op in module.op.walk() if op.name == "scf.if"]
    then, otherwise = (region.blocks[0] for region in merged.regions)
    value = start = merged.parent.body.args[1]
    steps = list(then)[:-1]
    for step in steps:
        assert step.operands == [value]
        value = step.result
    assert len(steps) == count
    assert (then.terminator.operands, otherwise.terminator.operands) == ([value], [start])
