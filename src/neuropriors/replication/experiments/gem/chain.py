"""A network as compiled code reads it. `layout.py` writes these records.

A network is a chain of links, each `result = activation(source @ matrix + bias)`. A direct layer is
one link, and a layer with W = X (c O) X'^T is three, so W is never built. Every matrix and signal
is a block of the flat array `values`, and its gradient is the same block of `gradients`.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from neuropriors.arrays import Array

LINEAR, RELU, SIGMOID = range(3)
# The rows of a block are `width` apart, which pads them with zeros to whole vectors.
PLACE = "start", "rows", "columns", "width"
BLOCK = np.dtype([(name, np.intp) for name in PLACE])


def record(blocks: str, flags: str = "") -> np.dtype:
    fields = [(name, BLOCK) for name in blocks.split()] + [
        (name, np.intp) for name in flags.split()
    ]
    return np.dtype(fields, align=True)


# S-GEM's learned identities: each gene is the product of a profile down the sheet and one across.
SHEET = record("identity centre sharpness down across")
RULE = record("scaled rule scale")
TRANSPOSE = record("original transposed")
# If `is_outgoing`, the matrix is X'^T and the gradient goes to X'.
LINK = record("source result matrix transposed bias", "activation learns is_outgoing is_sparse")


class Chain(NamedTuple):
    """A network's records, in the order in which a step works through them."""

    sheets: Array
    rules: Array
    transposes: Array
    links: Array


def view(dimensions: int) -> Any:
    """(flat, block) -> the block with its padding, as a matrix or as one row.

    It is an intrinsic, since Numba lets no function that counts no references return a view.
    """

    def typed(_: Any, flat: Any, at: Any) -> Any:
        kind = flat.copy(ndim=dimensions)

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            start, rows, _, width = (
                context.get_getattr(at, name)(context, builder, at, given[1], name)
                for name in PLACE
            )
            data = builder.gep(context.make_array(flat)(context, builder, given[0]).data, [start])
            shape = [rows, width] if dimensions == 2 else [builder.mul(rows, width)]
            strides = [builder.mul(width, width.type(4)), width.type(4)][-dimensions:]
            array = context.make_array(kind)(context, builder)
            return populate_array(array, data, shape, strides, 4, None)._getvalue()

        return kind(flat, at), emit

    return intrinsic(typed)


block, span = view(2), view(1)
