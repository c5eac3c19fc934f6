"""What an op's operands, results and attributes may be. Descriptions are mlir-opt's words."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from linopt.ir.affine_map import AffineMap
from linopt.ir.attributes import (
    UNIT,
    ArrayAttr,
    DenseArray,
    DictAttr,
    Enum,
    EnumAttr,
    IntegerAttr,
    StringAttr,
    SymbolRef,
)
from linopt.ir.interned import Attribute
from linopt.ir.types import (
    I1,
    I32,
    I64,
    INDEX,
    FloatType,
    IntegerType,
    MemRefType,
    TensorType,
    Type,
    VectorType,
)

ONE, OPTIONAL, VARIADIC = "one", "optional", "variadic"


class Constraint:
    """A test on a type or an attribute, and how many of them there may be."""

    __slots__ = ("description", "accepts", "count", "default")

    def __init__(
        self,
        description: str,
        accepts: Callable[[Any], bool],
        count: str = ONE,
        default: Attribute | None = None,
    ) -> None:
        self.description = description
        self.accepts = accepts
        self.count = count
        self.default = default


def variadic(each: Constraint) -> Constraint:
    return Constraint(f"variadic of {each.description}", each.accepts, VARIADIC)


def optional(value: Constraint, default: Attribute | None = None) -> Constraint:
    """An operand or attribute that may be absent. An attribute's `default` is filled in."""
    return Constraint(value.description, value.accepts, OPTIONAL, default)


def instance_of(description: str, kind: type[Attribute]) -> Constraint:
    return Constraint(description, lambda value: isinstance(value, kind))


def either(*choices: Constraint) -> Constraint:
    description = " or ".join(choice.description for choice in choices)
    return Constraint(description, lambda value: any(c.accepts(value) for c in choices))


def like(description: str, element: Constraint) -> Constraint:
    """A scalar, or a vector or tensor of such scalars."""

    def accepts(type: Type) -> bool:
        contained = type.is_tensor or isinstance(type, VectorType)
        return element.accepts(type.element if contained else type)

    return Constraint(description, accepts)


def is_signless_integer(type: Type) -> bool:
    return isinstance(type, IntegerType) and not type.signedness


ANY_TYPE = Constraint("any type", lambda type: True)
INDEX_TYPE = Constraint("index", lambda type: type is INDEX)
BOOL = Constraint("1-bit signless integer", lambda type: type is I1)
SIGNLESS_INTEGER = Constraint("signless integer", is_signless_integer)
INTEGER_OR_INDEX = either(SIGNLESS_INTEGER, INDEX_TYPE)
FLOAT = instance_of("floating-point", FloatType)
SHAPED = Constraint("shaped of any type values", lambda type: type.is_shaped)
TENSOR = Constraint("tensor of any type values", lambda type: type.is_tensor)
RANKED_TENSOR = instance_of("ranked tensor of any type values", TensorType)
MEMREF = instance_of("memref of any type values", MemRefType)
ANY_MEMREF = Constraint("ranked or unranked memref of any type values", lambda type: type.is_memref)
INDICES = variadic(INDEX_TYPE)
ANY_TYPES = variadic(ANY_TYPE)


def integer_attr(description: str, type: Type) -> Constraint:
    return Constraint(description, lambda x: isinstance(x, IntegerAttr) and x.type is type)


def dense_array(element: Type) -> Constraint:
    description = f"{element} dense array attribute"
    return Constraint(description, lambda x: isinstance(x, DenseArray) and x.element is element)


def array_of(description: str, item: Constraint) -> Constraint:
    return Constraint(
        description, lambda x: isinstance(x, ArrayAttr) and all(map(item.accepts, x.items))
    )


def enum_attr(description: str, enum: Enum) -> Constraint:
    return Constraint(description, lambda x: isinstance(x, EnumAttr) and x.enum is enum)


ANY_ATTR = Constraint("any attribute", lambda value: True)
UNIT_ATTR = optional(Constraint("unit attribute", lambda value: value is UNIT))
BOOL_ATTR = integer_attr("bool attribute", I1)
I32_ATTR = integer_attr("32-bit signless integer attribute", I32)
I64_ATTR = integer_attr("64-bit signless integer attribute", I64)
INDEX_ATTR = integer_attr("index attribute", INDEX)
STRING_ATTR = instance_of("string attribute", StringAttr)
MAP_ATTR = instance_of("AffineMap attribute", AffineMap)
I64_ARRAY = dense_array(I64)
FLAT_SYMBOL = Constraint(
    "flat symbol reference attribute", lambda x: isinstance(x, SymbolRef) and not x.nested
)
DICT_ARRAY = array_of("Array of dictionary attributes", instance_of("dictionary", DictAttr))
REASSOCIATION = array_of("Array of 64-bit integer array attributes", array_of("", I64_ATTR))
