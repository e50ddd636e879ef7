"""The inner loops of the pair scan.

Ranks are bit-sliced: a 32-bit word holds one bit of one gene's rank in 32 samples. `a < b` is the
borrow of `a - b`, which costs one three-input logic operation for each bit of the ranks, and a
population count then tallies the 32 samples. Vectors hold that word for `LANES` genes. They are
LLVM's generic vectors, so the code compiles for any processor.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, voidptr_t
from numba.extending import intrinsic, models, register_model

from ..base import Array
from ..compiling import compiled, inlined

WORD = 32  # samples in a word
LANES = 64  # genes in a vector, or block
TILE = LANES * LANES  # the pairs between two blocks of genes
TAIL_STEPS = 64  # entries of the table of Fisher terms for each unit of z
RUN = 4  # words of a vector that fit in the L1 cache together


class _Lanes(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


register_model(_Lanes)(_LanesModel)
_instruction: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(_Lanes(array_type.dtype))
    return builder.bitcast(builder.gep(data, [offset]), vector.as_pointer())


@_instruction
def _load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, array, *args), align=4, typ=vector)

    return _Lanes(array.dtype)(array, types.intp), emit


@_instruction
def _store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, *args[:2]), align=4)

    return types.void(array, types.intp, lanes), emit


@_instruction
def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for a cache line. This is harmless past the array's end."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *args), voidptr_t)
        read, into_l2, data = (ir.IntType(32)(flag) for flag in (0, 2, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, read, into_l2, data)

    return types.void(array, types.intp), emit


@_instruction
def _repeat(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        empty = context.get_value_type(signature.return_type)(ir.Undefined)
        first = builder.insert_element(empty, args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), LANES)(None))

    return _Lanes(value)(value), emit


def _ternary_logic(builder: Any, table: int, *operands: Any) -> Any:
    """AVX-512's three-input instruction, on each of the four registers that a vector spans."""

    def shuffle(first: Any, second: Any, lanes: range) -> Any:
        order = ir.VectorType(ir.IntType(32), len(lanes))(list(lanes))
        return builder.shuffle_vector(first, second, order)

    parts = []
    for start in range(0, LANES, 16):
        inputs = [shuffle(vector, vector, range(start, start + 16)) for vector in operands]
        name = "llvm.x86.avx512.pternlog.d.512"
        parts.append(_call(builder, name, inputs[0].type, *inputs, ir.IntType(32)(table)))
    low, high = shuffle(parts[0], parts[1], range(32)), shuffle(parts[2], parts[3], range(32))
    return shuffle(low, high, range(LANES))


@_instruction
def _borrow(_: Any, a: Any, b: Any, borrow: Any) -> Any:
    """The borrow out of one bit of `a - b`: b's bit where they differ, else the borrow in."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b, borrow = args
        # Left to itself, LLVM spends three instructions where AVX-512 has one.
        if "+avx512f" in context.codegen().magic_tuple()[2].split(","):
            return _ternary_logic(builder, 0b10110010, borrow, a, b)
        not_a = builder.not_(a)
        return builder.or_(builder.and_(not_a, b), builder.and_(builder.or_(not_a, b), borrow))

    return a(a, b, borrow), emit


@_instruction
def _add_bits(_: Any, total: Any, words: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = _call(builder, f"llvm.ctpop.v{LANES}i32", args[1].type, args[1])
        return builder.add(args[0], bits)

    return total(total, words), emit


@_instruction
def _add_counts(_: Any, total: Any, counts: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(args[0], builder.sitofp(args[1], _FLOATS))

    return total(total, counts), emit


@_instruction
def _multiply_add(_: Any, a: Any, b: Any, total: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _FLOATS, *args)

    return total(a, b, total), emit


@_instruction
def _reaching(_: Any, values: Any, floor: Any) -> Any:
    """A bit for each lane whose absolute value reaches the floor."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        size = _call(builder, f"llvm.fabs.v{LANES}f32", _FLOATS, args[0])
        return builder.bitcast(builder.fcmp_ordered(">=", size, args[1]), ir.IntType(LANES))

    return types.uint64(values, floor), emit


@compiled
def dense_ranks(values: Array, order: Array, ranks: Array) -> None:
    """Number each sample's distinct values from 0, given its argsort."""
    for sample in range(values.shape[0]):
        row, ranked = values[sample], ranks[sample]
        rank, previous = 0, row[order[sample, 0]]
        for position in range(len(row)):
            gene = np.uint64(order[sample, position])
            rank += row[gene] != previous
            previous = row[gene]
            ranked[gene] = rank


@compiled
def rank_sums(ranks: Array, samples: Array, genes: Array) -> Array:
    """Sum each gene's average rank among `genes` over `samples`."""
    sums = np.zeros(ranks.shape[1])
    average = np.empty(ranks.shape[1])
    for sample in samples:
        row = ranks[sample]
        average[:] = 0
        for gene in genes:
            average[row[gene]] += 1
        below = 0.0
        for rank in range(len(average)):
            tied = average[rank]
            average[rank] = below + (tied + 1) / 2
            below += tied
        for gene in genes:
            sums[gene] += average[row[gene]]
    return sums


@compiled
def slice_word(ranks: Array, samples: Array, planes: Array, word: int) -> None:
    """Write up to `WORD` samples into `planes[block, word, bit, lane]`."""
    for block in range(planes.shape[0]):
        for position, sample in enumerate(samples):
            genes = ranks[sample, block * LANES : (block + 1) * LANES]
            for bit in range(planes.shape[2]):
                plane = planes[block, word, bit]
                source, target = np.uint32(1 << bit), np.uint32(1 << position)
                for lane in range(len(genes)):
                    plane[lane] |= target if genes[lane] & source else np.uint32(0)


@inlined
def _count_word(rows: Array, row: int, columns: Array, offsets: range, tied: bool, first: Any,
                second: Any) -> tuple[Any, Any]:  # fmt: skip
    """Add one word's samples to the counts of two rows, which share each load of the columns."""
    less1 = less2 = _repeat(np.uint32(0))
    if tied:
        at_most1 = at_most2 = _repeat(np.uint32(0xFFFFFFFF))
        for at in offsets:
            a1, a2 = _repeat(rows[np.uint64(at + row)]), _repeat(rows[np.uint64(at + row + 1)])
            b = _load(columns, at)
            less1, at_most1 = _borrow(a1, b, less1), _borrow(a1, b, at_most1)
            less2, at_most2 = _borrow(a2, b, less2), _borrow(a2, b, at_most2)
    else:
        for at in offsets:
            a1, a2 = _repeat(rows[np.uint64(at + row)]), _repeat(rows[np.uint64(at + row + 1)])
            b = _load(columns, at)
            less1, less2 = _borrow(a1, b, less1), _borrow(a2, b, less2)
        at_most1, at_most2 = less1, less2
    first, second = _add_bits(first, less1), _add_bits(second, less2)
    return _add_bits(first, at_most1), _add_bits(second, at_most2)


@compiled
def _count_tile(rows: Array, columns: Array, cell_words: Array, padding: Array, tied: Array,
                tile: Array) -> None:  # fmt: skip
    """For each cell and pair of two blocks: 2 where the row's gene is lower, 1 where they tie."""
    stride = len(rows) // cell_words[-1]
    for cell in range(len(padding)):
        begin, end = cell_words[cell], cell_words[cell + 1]
        # Unused positions of the last word look like ties.
        empty = _repeat(np.float32(-padding[cell] if tied[cell] else 0))
        for start in range(begin, end, RUN):
            for row in range(0, LANES, 2):
                first = second = _repeat(np.uint32(0))
                for word in range(start, min(start + RUN, end)):
                    # The next block of rows follows in memory: fetch it a little at a time.
                    _prefetch(rows, len(rows) + word * stride + row * 16)
                    _prefetch(rows, len(rows) + word * stride + row * 16 + 16)
                    offsets = range(word * stride, (word + 1) * stride, LANES)
                    first, second = _count_word(
                        rows, row, columns, offsets, tied[cell], first, second
                    )
                at = cell * TILE + row * LANES
                _store(tile, at, _add_counts(empty if start == begin else _load(tile, at), first))
                at += LANES
                _store(tile, at, _add_counts(empty if start == begin else _load(tile, at), second))


@inlined
def _squared_length(tile: Array, i: int, contrasts: Array, to_z: Array) -> Any:
    """For the pairs of one row, the sum over contrasts of their squared z."""
    total = zero = _repeat(np.float32(0))
    for contrast in range(len(contrasts)):
        z = zero
        for side in range(2):
            counts = _load(tile, contrasts[contrast, side] * TILE + i * LANES)
            z = _multiply_add(_repeat(to_z[contrast, side]), counts, z)
        total = _multiply_add(z, z, total)
    return total


@inlined
def _look_up_tails(tile: Array, i: int, contrasts: Array, to_z: Array, tails: Array) -> None:
    """Append bounds on each contrast's two one-sided Fisher terms to the counts of one row."""
    middle = np.float32(len(tails) // 2)
    for contrast in range(len(contrasts) if len(tails) else 0):
        controls, cases = contrasts[contrast, 0], contrasts[contrast, 1]
        terms = len(tile) - 2 * (len(contrasts) - contrast)
        for at in range(i * LANES, (i + 1) * LANES):
            z = to_z[contrast, 0] * tile[controls, at] + to_z[contrast, 1] * tile[cases, at]
            entry = np.uint32(middle + np.float32(TAIL_STEPS) * z)
            tile[terms, at] = tails[entry, 0]
            tile[terms + 1, at] = tails[entry, 1]


@compiled
def scan_block(planes: Array, cell_words: Array, padding: Array, tied: Array, contrasts: Array,
               to_z: Array, tails: Array, weights: Array, owners: Array, gates: Array,
               floors: Array, allowed: Array, block: int, row: int, tile: Array, pairs: Array,
               counts: Array, hits: Array, found: int) -> tuple[int, int]:  # fmt: skip
    """Compare the genes from `row` on with the later genes of `block`, and keep the contenders.

    Each row of `weights` turns a pair's counts into evidence for the query `owners[row]`. A pair
    whose evidence reaches a query's floor is appended to `pairs`, `counts` and `hits`; one that
    does not pass the query's gate cannot. Returns the next row, which is short of the block's end
    if the buffers filled, and their new length.
    """
    n_cells, n_genes = len(padding), allowed.shape[1]
    slots = np.empty(LANES, np.int64)
    while row < (block + 1) * LANES and found + TILE <= len(pairs):
        _count_tile(planes[row // LANES], planes[block], cell_words, padding, tied, tile)
        lowest_gate = _repeat(gates.min())
        for i in range(min(LANES, n_genes - row)):
            length, earlier = _squared_length(tile, i, contrasts, to_z), found
            if _reaching(length, lowest_gate) == 0:
                continue
            _look_up_tails(tile, i, contrasts, to_z, tails)
            for screen, query in enumerate(owners):
                if not (allowed[query, row + i] and _reaching(length, _repeat(gates[query]))):
                    continue
                evidence = _repeat(np.float32(0))
                for term in range(weights.shape[1]):
                    if weights[screen, term] != 0:
                        values = _load(tile, term * TILE + i * LANES)
                        evidence = _multiply_add(_repeat(weights[screen, term]), values, evidence)
                reached = _reaching(evidence, _repeat(floors[query]))
                if reached == 0:
                    continue
                if found == earlier:
                    slots[:] = -1
                for lane in range(LANES):
                    column, at = block * LANES + lane, i * LANES + lane
                    contends = (reached >> np.uint64(lane)) & np.uint64(1)
                    if contends and row + i < column < n_genes and allowed[query, column]:
                        if slots[lane] < 0:
                            slots[lane] = found
                            pairs[found, 0], pairs[found, 1] = row + i, column
                            for cell in range(n_cells):
                                counts[found, cell] = tile[cell, at]
                            hits[:, found] = False
                            found += 1
                        hits[query, slots[lane]] = True
        row += LANES
    return row, found
