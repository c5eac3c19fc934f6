"""The affine dialect."""

from __future__ import annotations

from linopt.dialects.affine.scope import is_only_dim
from linopt.ir.affine_map import AffineMap
from linopt.ir.constraints import INDEX_TYPE, INDICES, MAP_ATTR
from linopt.ir.core import Operation
from linopt.ir.opdef import OpDef
from linopt.ir.registry import Dialect
from linopt.syntax.families.affine import APPLY


def _verify_map(op: Operation) -> None:
    map = op.attr("map", AffineMap)
    if len(op.operands) != map.dim_count + map.symbol_count:
        raise op.error("operand count and affine map dimension and symbol count must match")
    if op.name == "affine.apply" and len(map.results) != 1:
        raise op.error("mapping must produce one value")
    if not map.results:
        raise op.error("affine map expect at least one result")


def _verify_symbols(op: Operation) -> None:
    symbols = op.operands[op.attr("map", AffineMap).dim_count :]
    in_loop = symbols and any(x.name in ("affine.for", "affine.parallel") for x in op.ancestors())
    if in_loop and any(map(is_only_dim, symbols)):
        raise op.plain_error("dimensional operand cannot be used as a symbol")


DIALECT = Dialect(
    [
        OpDef(
            f"affine.{name}",
            APPLY,
            operands={"mapOperands" if name == "apply" else "operands": INDICES},
            results={"result": INDEX_TYPE},
            attrs={"map": MAP_ATTR},
            verify=_verify_map,
            verify_context=_verify_symbols if name == "apply" else None,
        )
        for name in ("apply", "min", "max")
    ],
    folders="linopt.dialects.affine.folders",
)
