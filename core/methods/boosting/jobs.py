"""The work of a stage that threads share. Each function does one task of one job."""

import math

from core.arrays import Floats
from core.methods.boosting.bundles import BYTE_CODES, sum_out_guests
from core.methods.boosting.losses import BLOCK, HUBER, LOG_LOSS, POISSON, SHARE_TIE, block_loss
from core.methods.boosting.state import (
    BINS,
    COLUMNS,
    GRADIENTS,
    LISTED_END,
    LISTED_SQUARES,
    LISTED_START,
    PARTITION,
    QUANTILES,
    ROOT,
    ROWS,
    SEARCH,
    SLOT,
    State,
)
from core.runtime.bitsets import WORD, assign, bits_among, bits_equal, bits_over, list_rows, lowest_bit
from core.runtime.compiling import inlined, inner, signed, unsigned
from core.runtime.intrinsics import add_two, float_order, ordered_float
from core.runtime.kernel_random import splitmix64
from core.runtime.running_sums import BINS_A_STEP, finish_bins
from core.runtime.spin_pool import claim, finish_task
from core.tree.routing import CUT, LEAF
from core.tree.search.gain import may_split
from core.tree.search.histograms import (
    NO_CUT,
    PACKED,
    ROWS_A_STEP,
    Node,
    best_cut,
    best_grouping,
    build_histogram,
    node_of,
)

_RANDOM_CUTS = 4
"""A column offers from this many to twice as many, evenly spaced from a random start."""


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
        state.loss_scratch[task],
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
            scratch,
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
def _end_list(state: State, task: int, count: int) -> None:
    """The row after the table's last, whose pair is zero, pads the list."""
    state.listed[task, LISTED_END] = count
    for step in range(ROWS_A_STEP):
        state.rows[unsigned(count + step)] = len(state.y)


@inlined
def _begin_tree(state: State, task: int) -> None:
    """Draw the shard's rows, and round their gradients and Hessians to whole numbers."""
    plan, first, past = state.plans[0], state.task_starts[ROWS, task], state.task_starts[ROWS, task + 1]
    gradients, pairs = state.gradients[plan.score, first:past], state.pairs[2 * first :]
    gradient_scale, weight_scale, bits = plan.gradient_scale, plan.weight_scale, plan.count_bits & 63
    if len(state.weights) or plan.loss == POISSON:
        scores, weights = state.scores[plan.score, first:past], state.weights[first:past]
        for i in range(len(gradients)):
            weight = weights[i] if len(weights) else 1.0
            curvature = signed(weight * hessian(plan.loss, gradients[i], scores[i]) * weight_scale) + 1
            pairs[unsigned(2 * i)] = weight * gradients[i] * gradient_scale
            pairs[unsigned(2 * i + PACKED)] = (curvature << bits) | 1
    else:
        # `hessian` as plain arithmetic, so that the compiler can do many rows at once.
        linear, square = 1.0 * (plan.loss >= LOG_LOSS), 1.0 * (plan.loss == LOG_LOSS)
        for i in range(len(gradients)):
            size = abs(gradients[i])
            curvature = signed(linear * size * (1 - square * size) * weight_scale) + 1
            pairs[unsigned(2 * i)] = gradients[i] * gradient_scale
            pairs[unsigned(2 * i + PACKED)] = (curvature << bits) | 1
    slots, rows, count = state.slots[first:past], state.rows, state.listed[task, LISTED_START]
    for i in range(len(slots)):
        slots[i] = 0
    seed, limit = signed(splitmix64(plan.seed ^ signed(splitmix64(plan.stage)))), plan.subsample * 2.0**64
    for start in range(first, past, WORD):
        drawn = bits_equal(state.slots, start, 0)
        if plan.subsample < 1:
            left_out = 0
            for bit in range(WORD):
                left_out |= signed(splitmix64(seed + start + bit) >= limit) << bit
            drawn &= ~left_out
        state.sampled[unsigned(start >> 6)], count = drawn, list_rows(drawn, start, rows, count)
    _end_list(state, task, count)


@inlined
def _partition_rows(state: State, task: int) -> None:
    """Give the smaller child's rows its slot, and list them. Testing all rows beats moving those of the node."""
    plan, slots, rows, moved_codes = state.plans[0], state.slots, state.rows, state.moved_codes
    node, count = state.nodes[plan.parent], state.listed[task, LISTED_START]
    old, new = state.totals[plan.larger, SLOT], state.totals[plan.smaller, SLOT]
    column, n_codes = (
        state.byte_codes[node.column],
        state.offsets[node.column + 1] - state.offsets[node.column],
    )
    is_cut, cut = node.kind == CUT, state.records[plan.parent].below
    missing, flip = -signed(node.missing), -signed(plan.smaller == node.child)
    for start in range(state.task_starts[ROWS, task], state.task_starts[ROWS, task + 1], WORD):
        own, moved = bits_equal(slots, start, old), 0
        if is_cut:
            moved = (bits_over(column, start, cut) | (bits_equal(column, start, 0) & missing)) ^ flip
        elif n_codes <= BYTE_CODES:
            for part in range((n_codes + 31) >> 5):
                moved |= bits_among(column, start, 32 * part, moved_codes[part])
        else:
            left = own
            while left:
                code = signed(state.codes[node.column, start + lowest_bit(left)])
                moved |= ((signed(moved_codes[code >> 5]) >> (code & 31)) & 1) << lowest_bit(left)
                left &= left - 1
        assign(slots, start, own & moved, new)
        count = list_rows(own & moved & state.sampled[unsigned(start >> 6)], start, rows, count)
    _end_list(state, task, count)


@inlined
def _build_partial(state: State, task: int, shards: range, column_tasks: range) -> None:
    """The histogram of the smaller child's rows in `shards`, for the columns of `column_tasks`."""
    plan, partial, offsets = state.plans[0], state.partials[task], state.offsets
    columns, narrow = state.task_starts[COLUMNS], state.task_starts[BINS]
    first, past = narrow[column_tasks.start], narrow[column_tasks.stop]
    for shard in shards:
        listed = state.listed[shard]
        rows, count = state.rows[listed[LISTED_START] :], listed[LISTED_END] - listed[LISTED_START]
        squares = build_histogram(
            rows, count, state.pairs, state.bins, first, past, partial, plan.square_shift
        )
        if plan.job != SEARCH:
            listed[LISTED_SQUARES] = squares
        for column in range(columns[column_tasks.start], columns[column_tasks.stop]):
            if offsets[column + 1] - offsets[column] > BYTE_CODES:
                start = state.partial_offsets[column]
                for row in rows[:count]:
                    add_two(partial, 2 * (start + state.codes[column, row]), state.pairs, 2 * row)
    if len(shards):
        sum_out_guests(partial, state.guests, first, past)


@inlined
def searched_node(state: State, node: int) -> Node:
    plan = state.plans[0]
    penalty = plan.l2 * plan.weight_scale
    return node_of(state.totals[node], penalty, plan.min_leaf, plan.count_bits, plan.square_shift)


@inlined
def _finish_histograms(state: State, task: int) -> None:
    """In the task's columns: the smaller child's from the partial ones, and the larger's by subtraction."""
    plan, offsets = state.plans[0], state.offsets
    smaller = state.histograms[state.totals[plan.smaller, SLOT]]
    larger, source = state.histograms[state.totals[plan.larger, SLOT]], state.partials[task]
    for column in range(state.task_starts[COLUMNS, task], state.task_starts[COLUMNS, task + 1]):
        start, at = 2 * offsets[column], 2 * state.partial_offsets[column]
        size = 2 * offsets[column + 1] - start
        for other in range(len(state.partials) * plan.builds_by_shard):
            own, more = source[at:], state.partials[other, at:]
            for i in range(size * (other != task)):
                own[i], more[i] = own[i] + more[i], 0
        is_spent = plan.larger > 0 and state.is_spent[state.totals[plan.larger, SLOT], column]
        state.is_spent[state.totals[plan.smaller, SLOT], column] = is_spent
        if is_spent:
            for i in range(at, at + size):
                source[unsigned(i)] = 0
        else:
            finish_bins(source, at, smaller, start, larger, start, size, plan.larger > 0)


@inlined
def _search_columns(state: State, task: int, child: int) -> None:
    """Note what each of the task's columns can gain, in the smaller child (0) or the larger (1)."""
    plan, offsets, n_columns = state.plans[0], state.offsets, len(state.kinds)
    first, past = state.task_starts[COLUMNS, task], state.task_starts[COLUMNS, task + 1]
    number = plan.larger if child else plan.smaller
    node, histogram = searched_node(state, number), state.histograms[state.totals[number, SLOT]]
    is_spent = state.is_spent[state.totals[number, SLOT]]
    is_open = may_split(plan, node.fewest + node.most, state.records[number].depth)
    n_wanted, seed = plan.n_drawn * is_open, signed(splitmix64(plan.tree_seed + number))
    for column in range(past):
        # Knuth's selection sampling. Every task makes the same draws.
        random = signed(splitmix64(seed + column))
        is_drawn = (random & (2**32 - 1)) * (n_columns - column) >> 32 < n_wanted
        n_wanted -= is_drawn
        if column >= first:
            sums, gain, cut = histogram[2 * offsets[column] : 2 * offsets[column + 1]], NO_CUT, 0
            is_drawn &= not is_spent[column]
            # Two levels have only one grouping, unless the missing rows make a third.
            if is_drawn and state.kinds[column] > (0 if sums[PACKED] else 2):
                gain, cut = best_grouping(node, sums, state.scratch[task])
            elif is_drawn:
                skip = 0
                while plan.random_cuts and 2 * (skip + 1) * _RANDOM_CUTS <= len(sums) // 2 - BINS_A_STEP:
                    skip = 2 * skip + 1
                gain, cut = best_cut(node, sums, skip, (random >> 32) & skip)
                is_spent[column] = (gain == NO_CUT) & (skip == 0)
            state.gains[child, column], state.cuts[child, column] = gain, cut


@inlined
def is_sampled(state: State, row: int) -> int:
    return (state.sampled[unsigned(row >> 6)] >> (row & 63)) & 1


@inlined
def _set_robust_leaves(state: State, task: int) -> None:
    """The line search of the absolute, quantile and Huber losses, for the task's share of the leaves."""
    plan, n_tasks, mask = state.plans[0], len(state.partials), (1 << state.plans[0].count_bits) - 1
    # Each leaf's residuals are gathered at its place in `ends`. Those of other tasks' leaves have none.
    ends, used = state.scratch[task, 0], 0
    for leaf in range(plan.n_nodes):
        if state.nodes[leaf].kind == LEAF:
            slot = state.totals[leaf, SLOT]
            ends[slot] = used if slot % n_tasks == task else -1
            used += state.totals[leaf, PACKED] & mask
    for row in range(len(state.y)):
        at = ends[state.slots[row]]
        if at >= 0 and is_sampled(state, row):
            state.residuals[unsigned(at)], ends[state.slots[row]] = (
                state.y[row] - state.scores[0, row],
                at + 1,
            )
            if len(state.weights):
                state.residual_weights[unsigned(at)] = state.weights[row]
    for leaf in range(plan.n_nodes):
        count, end = state.totals[leaf, PACKED] & mask, ends[state.totals[leaf, SLOT]]
        if state.nodes[leaf].kind == LEAF and count and end >= 0:
            residuals, weights = state.residuals[end - count : end], state.residual_weights[end - count : end]
            middle = select_quantile(residuals, weights, 0.5 if plan.loss == HUBER else plan.level)
            clipped = total = 0.0
            for i in range(count * (plan.loss == HUBER)):
                weight = weights[i] if len(weights) else 1.0
                clipped += weight * min(max(residuals[i] - middle, -plan.clip), plan.clip)
                total += weight
            state.nodes[leaf].cut = middle + clipped / (total or 1.0)


@inlined
def _update_scores(state: State, task: int) -> None:
    first, past = state.task_starts[ROWS, task], state.task_starts[ROWS, task + 1]
    scores, slots, steps = (
        state.scores[state.plans[0].score, first:past],
        state.slots[first:],
        state.by_slot[0],
    )
    for i in range(len(scores)):
        scores[i] += steps[slots[i]]


@inner
def take_task(state: State, job_number: int, task: int) -> None:
    """Do one task of the job, unless another thread has claimed it."""
    if not claim(state.counters, job_number, task):
        return
    n_tasks, job, by_shard = len(state.partials), state.plans[0].job, state.plans[0].builds_by_shard
    if job == GRADIENTS:
        _compute_gradients(state, task)
    elif job in (ROOT, PARTITION, SEARCH):
        own = range(task, task + 1)
        if job == ROOT:
            _begin_tree(state, task)
        elif job == PARTITION:
            _partition_rows(state, task)
        shards = range(n_tasks * (not by_shard)) if job == SEARCH else own
        _build_partial(state, task, shards, own if job == SEARCH else range(n_tasks * by_shard))
        if job == SEARCH:
            _finish_histograms(state, task)
            for child in range(2 if state.plans[0].larger else 1):
                _search_columns(state, task, child)
    elif job == QUANTILES:
        _set_robust_leaves(state, task)
    else:
        _update_scores(state, task)
    finish_task(state.counters)
