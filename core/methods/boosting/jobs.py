"""The work of a stage that threads share. Each function does one task of one job."""

import math

import numpy as np

from core.arrays import Floats
from core.methods.boosting.losses import BLOCK, HUBER, LOG_LOSS, POISSON, SHARE_TIE, block_loss
from core.methods.boosting.state import (
    BINS,
    COLUMNS,
    GRADIENTS,
    PARTITION,
    QUANTILES,
    ROOT,
    ROWS,
    SEARCH,
    SLOT,
    State,
)
from core.runtime.compiling import boolean, inlined, inner, signed, unsigned
from core.runtime.intrinsics import add_two, float_order, ordered_float
from core.runtime.kernel_random import splitmix64
from core.runtime.spin_pool import claim, finish_task
from core.tree.routing import LEAF, descend
from core.tree.search.gain import may_split
from core.tree.search.histograms import (
    PACKED,
    begin_histogram_search,
    build_histogram,
    greatest_gain,
    search_bins,
)


@inner
def select_quantile(values: Floats, weights: Floats, level: float) -> float:
    """`losses.quantile` by quickselect, which reorders `values` and their `weights`, if there are any."""
    if len(weights):
        return _select_weighted_quantile(values, weights, level)
    exact = level * len(values)
    rank = min(int(exact + 1e-9), len(values) - 1)
    low, high, random = 0, len(values), signed(0)
    while high - low > 1:
        random = signed(splitmix64(random))
        pivot = values[low + abs(random >> 1) % (high - low)]
        # First the smaller values go to the front; then, if need be, those equal to the pivot.
        for with_equal in range(2):
            front, part = unsigned(0), values[low:high]
            for i in range(len(part)):
                value = part[i]
                part[i], part[front] = part[front], value
                front += unsigned((value < pivot) | (with_equal & (not value > pivot)))
            if rank < low + signed(front):
                high = low if with_equal else low + signed(front)
                break
            low += signed(front)
    if rank == 0 or abs(exact - rank) > 1e-9:
        return values[rank]
    before = values[0]
    for value in values[:rank]:
        before = max(before, value)
    return before / 2 + values[rank] / 2


@inlined
def _select_weighted_quantile(values: Floats, weights: Floats, level: float) -> float:
    total = below = 0.0
    for weight in weights:
        total += weight
    low, high, random, passed = 0, len(values), signed(0), (level + SHARE_TIE) * total
    while True:
        random = signed(splitmix64(random))
        pivot = values[low + abs(random >> 1) % (high - low)]
        # The values equal to the pivot end up from `first` to `past`.
        first, at, past, smaller, equal = low, low, high, 0.0, 0.0
        while at < past:
            value, weight, place = values[at], weights[at], at
            if value < pivot:
                place, first, smaller = first, first + 1, smaller + weight
            elif value > pivot:
                place = past = past - 1
            else:
                equal += weight
            values[at], weights[at] = values[place], weights[place]
            values[place], weights[place] = value, weight
            at += not value > pivot
        if first > low and below + smaller > passed:
            high = first
        elif past < high and below + smaller + equal <= passed:
            low, below = past, below + smaller + equal
        elif first == 0 or below + smaller < (level - SHARE_TIE) * total:
            return pivot
        else:
            before = values[0]
            for value in values[:first]:
                before = max(before, value)
            return before / 2 + pivot / 2


@inlined
def hessian(loss: int, gradient: float, score: float) -> float:
    """The loss's second derivative. The robust losses use squared error's, which is 1."""
    size = abs(gradient)
    if loss >= LOG_LOSS:
        return size * (1 - size) if loss == LOG_LOSS else size
    return math.exp(score) if loss == POISSON else 1.0


@inlined
def _compute_gradients(state: State, task: int) -> None:
    plan, gradients, max_gradients, scratch = (
        state.plans[0],
        state.gradients,
        state.max_gradients[task],
        state.searches[task].sums,
    )
    for k in range(len(gradients)):
        max_gradients[k] = 0.0
    for first in range(state.task_starts[ROWS, task], state.task_starts[ROWS, task + 1], BLOCK):
        loss = block_loss(
            plan.loss,
            plan.shape,
            plan.clip,
            state.y,
            state.weights,
            state.scores,
            gradients,
            first,
            scratch[:],
        )
        state.block_losses[first // BLOCK] = loss
        for k in range(len(gradients)):
            max_gradient, block = float_order(max_gradients[k]), gradients[k, first : first + BLOCK]
            weights = state.weights[first : first + BLOCK]
            for i in range(len(weights)):
                max_gradient = max(max_gradient, float_order(abs(weights[i] * block[i])))
            for i in range(0 if len(weights) else len(block)):
                max_gradient = max(max_gradient, float_order(abs(block[i])))
            max_gradients[k] = ordered_float(max_gradient)


@inlined
def _begin_tree(state: State, task: int) -> None:
    """Draw the shard's rows, and round their gradients and Hessians to whole numbers."""
    plan, first, past = state.plans[0], state.task_starts[ROWS, task], state.task_starts[ROWS, task + 1]
    gradients, pairs, rows = (
        state.gradients[plan.score, first:past],
        state.pairs[2 * first :],
        state.rows[0, first:],
    )
    gradient_scale, weight_scale, bits = plan.gradient_scale, plan.weight_scale, plan.count_bits & 63
    if len(state.weights) or plan.loss == POISSON:
        scores, weights = state.scores[plan.score, first:past], state.weights[first:past]
        for i in range(len(gradients)):
            weight = weights[i] if len(weights) else 1.0
            curvature = signed(weight * hessian(plan.loss, gradients[i], scores[i]) * weight_scale) + 1
            pairs[unsigned(2 * i)] = weight * gradients[i] * gradient_scale
            pairs[unsigned(2 * i + PACKED)], rows[i] = (curvature << bits) | 1, first + i
    else:
        # `hessian` as plain arithmetic, so that the compiler can do many rows at once.
        linear, square = 1.0 * (plan.loss >= LOG_LOSS), 1.0 * (plan.loss == LOG_LOSS)
        for i in range(len(gradients)):
            size = abs(gradients[i])
            curvature = signed(linear * size * (1 - square * size) * weight_scale) + 1
            pairs[unsigned(2 * i)] = gradients[i] * gradient_scale
            pairs[unsigned(2 * i + PACKED)], rows[i] = (curvature << bits) | 1, first + i
    count = len(gradients)
    if plan.subsample < 1:
        count, seed, limit = (
            0,
            signed(splitmix64(plan.seed ^ signed(splitmix64(plan.stage)))),
            plan.subsample * 2.0**64,
        )
        for row in range(first, past):
            rows[unsigned(count)] = row
            count += splitmix64(seed + row) < limit
    state.row_ranges[task, 0, 0], state.row_ranges[task, 0, 1] = first, first + count


@inlined
def _partition_rows(state: State, task: int) -> None:
    plan, row_ranges = state.plans[0], state.row_ranges[task]
    node = state.nodes[plan.parent]
    start, end = row_ranges[plan.parent, 0], row_ranges[plan.parent, 1]
    rows, others = state.rows[0, start:end], state.rows[1, start:end]
    column, sides = state.codes[node.column], state.sides
    n_first = n_second = 0
    for i in range(len(rows)):
        row = rows[i]
        side = signed(sides[column[row]])
        rows[unsigned(n_first)] = others[unsigned(n_second)] = row
        n_first, n_second = n_first + 1 - side, n_second + side
    second = rows[n_first:]
    for i in range(n_second):
        second[i] = others[i]
    row_ranges[node.child, 0], row_ranges[node.child + 1, 1] = start, end
    row_ranges[node.child, 1] = row_ranges[node.child + 1, 0] = start + n_first


@inner
def _build_partial(state: State, task: int, shards: range, column_tasks: range) -> None:
    """The histogram of the smaller child's rows in `shards`, for the columns of `column_tasks`."""
    plan, partial, offsets, starts = (
        state.plans[0],
        state.partials[task],
        state.offsets,
        state.partial_offsets,
    )
    first, past = (
        state.task_starts[COLUMNS, column_tasks.start],
        state.task_starts[COLUMNS, column_tasks.stop],
    )
    for column in range(first, past):
        own = partial[2 * starts[column] :]
        for at in range(2 * (offsets[column + 1] - offsets[column])):
            own[at] = 0
    for shard in shards:
        row_range = state.row_ranges[shard, plan.smaller]
        rows, narrow = state.rows[0, row_range[0] : row_range[1]], state.task_starts[BINS]
        squares = build_histogram(
            rows,
            state.pairs,
            state.bins,
            narrow[column_tasks.start],
            narrow[column_tasks.stop],
            partial,
            plan.square_shift,
        )
        if plan.job != SEARCH:
            row_range[2] = squares
        for column in range(first, past):
            if offsets[column + 1] - offsets[column] > 256:
                for row in rows:
                    add_two(partial, 2 * (starts[column] + state.codes[column, row]), state.pairs, 2 * row)


@inlined
def _search_columns(state: State, task: int) -> None:
    """Finish both children's histograms in the task's columns, and note what each column can gain."""
    plan, search, offsets = state.plans[0], state.searches[task], state.offsets
    first, past = state.task_starts[COLUMNS, task], state.task_starts[COLUMNS, task + 1]
    smaller = state.histograms[state.totals[plan.smaller, SLOT]]
    for column in range(first, past):
        own = smaller[2 * offsets[column] : 2 * offsets[column + 1]]
        source = state.partials[0 if plan.builds_by_shard else task, 2 * state.partial_offsets[column] :]
        gradient = packed = 0
        for other in range(1, len(state.partials) * plan.builds_by_shard):
            more = state.partials[other, 2 * state.partial_offsets[column] :]
            for at in range(len(own)):
                own[at] = source[at] + more[at]
            source = own
        for code in range(len(own) >> 1):
            gradient, packed = gradient + source[unsigned(2 * code)], packed + source[unsigned(2 * code + 1)]
            own[unsigned(2 * code)], own[unsigned(2 * code + 1)] = gradient, packed
        if plan.larger:
            rest = state.histograms[state.totals[plan.larger, SLOT], 2 * offsets[column] :]
            for at in range(len(own)):
                rest[at] -= own[at]
    for child in range(2 if plan.larger else 1):
        node = plan.larger if child else plan.smaller
        histogram, totals = state.histograms[state.totals[node, SLOT]], state.totals[node]
        begin_histogram_search(search, totals, plan.count_bits, plan.square_shift)
        is_open = may_split(search, int(search.total[0]), state.records[node].depth)
        for column in range(first, past):
            sums, gain = histogram[2 * offsets[column] : 2 * offsets[column + 1]], -1.0
            if is_open and state.kinds[column] > 2:
                search.score, search.turn = -np.inf, -1
                search_bins(
                    search, sums, boolean(True), plan.count_bits, state.groups[task], state.scratch[task]
                )
                gain = max(search.score, -1.0)
            elif is_open:
                gain = greatest_gain(search, sums, plan.count_bits)
            state.gains[child, column] = gain


@inlined
def _set_robust_leaves(state: State, task: int) -> None:
    """The line search of the absolute, quantile and Huber losses, for the task's share of the leaves."""
    plan, n_tasks, used, n_leaves = state.plans[0], len(state.partials), 0, 0
    for leaf in range(plan.n_nodes):
        count = state.totals[leaf, PACKED] & ((1 << plan.count_bits) - 1)
        if state.nodes[leaf].kind != LEAF or count == 0:
            continue
        residuals, filled = state.residuals[used : used + count], 0
        weights = state.residual_weights[used : used + count]
        used, n_leaves = used + count, n_leaves + 1
        if n_leaves % n_tasks == task:
            for shard in range(n_tasks):
                for row in state.rows[0, state.row_ranges[shard, leaf, 0] : state.row_ranges[shard, leaf, 1]]:
                    residuals[unsigned(filled)] = state.y[row] - state.scores[0, row]
                    if len(weights):
                        weights[unsigned(filled)] = state.weights[row]
                    filled += 1
            middle = select_quantile(residuals, weights, 0.5 if plan.loss == HUBER else plan.level)
            clipped = total = 0.0
            for i in range(count * (plan.loss == HUBER)):
                weight = weights[i] if len(weights) else 1.0
                clipped += weight * min(max(residuals[i] - middle, -plan.clip), plan.clip)
                total += weight
            state.nodes[leaf].cut = middle + clipped / (total or 1.0)


@inlined
def _update_scores(state: State, task: int) -> None:
    plan, nodes, row_ranges = state.plans[0], state.nodes, state.row_ranges[task]
    scores, past = state.scores[plan.score], state.task_starts[ROWS, task + 1]
    if plan.subsample < 1:
        # Rows outside the sample are in no leaf's range, so all rows go down the tree.
        for first in range(state.task_starts[ROWS, task], past, 4 * BLOCK):
            reached = state.rows[0, first : min(first + 4 * BLOCK, past)]
            descend(nodes, state.routes, state.features, first, reached, state.rows[1, first:])
            for i in range(len(reached)):
                scores[unsigned(first + i)] += plan.rate * nodes[reached[i]].cut
        return
    for leaf in range(plan.n_nodes):
        if nodes[leaf].kind == LEAF:
            step = plan.rate * nodes[leaf].cut
            for row in state.rows[0, row_ranges[leaf, 0] : row_ranges[leaf, 1]]:
                scores[row] += step


@inner
def take_task(state: State, job_number: int, task: int) -> None:
    """Do one task of the job, unless another thread has claimed it."""
    if not claim(state.counters, job_number, task):
        return
    n_tasks, job, by_shard = len(state.partials), state.plans[0].job, state.plans[0].builds_by_shard
    if job == GRADIENTS:
        _compute_gradients(state, task)
    elif job in (ROOT, PARTITION):
        if job == ROOT:
            _begin_tree(state, task)
        else:
            _partition_rows(state, task)
        _build_partial(state, task, range(task, task + 1), range(n_tasks * by_shard))
    elif job == SEARCH:
        if not by_shard:
            _build_partial(state, task, range(n_tasks), range(task, task + 1))
        _search_columns(state, task)
    elif job == QUANTILES:
        _set_robust_leaves(state, task)
    else:
        _update_scores(state, task)
    finish_task(state.counters)
