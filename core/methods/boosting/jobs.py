"""The work of a stage that threads share. Each function does one task of one job."""

import numpy as np

from core.arrays import Floats
from core.methods.boosting.losses import BLOCK, HUBER, LOG_LOSS, block_loss
from core.methods.boosting.state import (
    BINS,
    COLUMNS,
    GRADIENTS,
    PART,
    QUANTILES,
    ROOT,
    ROWS,
    SEARCH,
    SLOT,
    State,
)
from core.runtime.compiling import inlined, inner, signed, unsigned
from core.runtime.intrinsics import add_two, float_order, ordered_float
from core.runtime.kernel_random import mixed
from core.runtime.spin_pool import claim, finish_task
from core.tree.routing import LEAF, descend
from core.tree.search.gain import may_split
from core.tree.search.histograms import PACKED, count_rows, describe, greatest_gain, search_bins


@inner
def select_quantile(values: Floats, level: float) -> float:
    """`losses.quantile` by quickselect, which reorders `values`."""
    exact = level * len(values)
    rank = min(int(exact + 1e-9), len(values) - 1)
    low, high, random = 0, len(values), 0
    while high - low > 1:
        random = signed(mixed(random))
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
def _take_gradients(state: State, task: int) -> None:
    plan, gradients, peaks, spare = (
        state.plans[0],
        state.gradients,
        state.peaks[task],
        state.searches[task].sums,
    )
    for k in range(len(gradients)):
        peaks[k] = 0.0
    for first in range(state.borders[ROWS, task], state.borders[ROWS, task + 1], BLOCK):
        loss = block_loss(plan.loss, plan.shape, plan.clip, state.y, state.scores, gradients, first, spare[:])
        state.block_losses[first // BLOCK] = loss
        for k in range(len(gradients)):
            peak, block = float_order(peaks[k]), gradients[k, first : first + BLOCK]
            for i in range(len(block)):
                peak = max(peak, float_order(abs(block[i])))
            peaks[k] = ordered_float(peak)


@inlined
def _begin_tree(state: State, task: int) -> None:
    """Draw the shard's rows, and round their gradients and weights to whole numbers."""
    plan, first, past = state.plans[0], state.borders[ROWS, task], state.borders[ROWS, task + 1]
    gradients, pairs, rows = (
        state.gradients[plan.score, first:past],
        state.pairs[2 * first :],
        state.rows[0, first:],
    )
    gradient_scale, weight_scale, bits = plan.gradient_scale, plan.weight_scale, plan.count_bits & 63
    linear, square = 1.0 * (plan.loss >= LOG_LOSS), 1.0 * (plan.loss == LOG_LOSS)
    for i in range(len(gradients)):
        # The second derivative follows from the first: |g| (1 - |g|) for log loss, |g| for the exponential.
        size = abs(gradients[i])
        weight = signed(linear * size * (1 - square * size) * weight_scale) + 1
        pairs[unsigned(2 * i)], pairs[unsigned(2 * i + PACKED)] = (
            gradients[i] * gradient_scale,
            (weight << bits) | 1,
        )
        rows[i] = first + i
    count = len(gradients)
    if plan.subsample < 1:
        count, seed, limit = 0, signed(mixed(plan.seed ^ signed(mixed(plan.stage)))), plan.subsample * 2.0**64
        for row in range(first, past):
            rows[unsigned(count)] = row
            count += mixed(seed + row) < limit
    state.stretches[task, 0, 0], state.stretches[task, 0, 1] = first, first + count


@inlined
def _part_rows(state: State, task: int) -> None:
    plan, stretches = state.plans[0], state.stretches[task]
    node = state.nodes[plan.parent]
    start, end = stretches[plan.parent, 0], stretches[plan.parent, 1]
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
    stretches[node.child, 0], stretches[node.child + 1, 1] = start, end
    stretches[node.child, 1] = stretches[node.child + 1, 0] = start + n_first


@inner
def _count(state: State, task: int, shards: range, shares: range) -> None:
    """Tally the smaller child's rows in some shards, for the columns of some tasks' shares."""
    plan, tally, places, starts = state.plans[0], state.tallies[task], state.places, state.tally_places
    first, past = state.borders[COLUMNS, shares.start], state.borders[COLUMNS, shares.stop]
    for column in range(first, past):
        own = tally[2 * starts[column] :]
        for at in range(2 * (places[column + 1] - places[column])):
            own[at] = 0
    for shard in shards:
        stretch = state.stretches[shard, plan.smaller]
        rows, narrow = state.rows[0, stretch[0] : stretch[1]], state.borders[BINS]
        squares = count_rows(
            rows, state.pairs, state.bins, narrow[shares.start], narrow[shares.stop], tally, plan.square_shift
        )
        if plan.job != SEARCH:
            stretch[2] = squares
        for column in range(first, past):
            if places[column + 1] - places[column] > 256:
                for row in rows:
                    add_two(tally, 2 * (starts[column] + state.codes[column, row]), state.pairs, 2 * row)


@inlined
def _search_columns(state: State, task: int) -> None:
    """Finish both children's histograms in the task's columns, and note what each column can gain."""
    plan, search, places = state.plans[0], state.searches[task], state.places
    first, past = state.borders[COLUMNS, task], state.borders[COLUMNS, task + 1]
    smaller = state.histograms[state.totals[plan.smaller, SLOT]]
    for column in range(first, past):
        own = smaller[2 * places[column] : 2 * places[column + 1]]
        source = state.tallies[0 if plan.counts_by_shard else task, 2 * state.tally_places[column] :]
        gradient = packed = 0
        for other in range(1, len(state.tallies) * plan.counts_by_shard):
            more = state.tallies[other, 2 * state.tally_places[column] :]
            for at in range(len(own)):
                own[at] = source[at] + more[at]
            source = own
        for code in range(len(own) >> 1):
            gradient, packed = gradient + source[unsigned(2 * code)], packed + source[unsigned(2 * code + 1)]
            own[unsigned(2 * code)], own[unsigned(2 * code + 1)] = gradient, packed
        if plan.larger:
            rest = state.histograms[state.totals[plan.larger, SLOT], 2 * places[column] :]
            for at in range(len(own)):
                rest[at] -= own[at]
    for child in range(2 if plan.larger else 1):
        node = plan.larger if child else plan.smaller
        histogram, totals = state.histograms[state.totals[node, SLOT]], state.totals[node]
        describe(search, totals, plan.count_bits, plan.square_shift)
        is_open = may_split(search, int(search.total[0]), state.drafts[node].depth)
        for column in range(first, past):
            sums, gain = histogram[2 * places[column] : 2 * places[column + 1]], -1.0
            if is_open and state.kinds[column] > 2:
                search.score, search.turn = -np.inf, -1
                search_bins(search, sums, True, plan.count_bits, state.groups[task], state.spare[task])
                gain = max(search.score, -1.0)
            elif is_open:
                gain = greatest_gain(search, sums, plan.count_bits)
            state.gains[child, column] = gain


@inlined
def _set_robust_leaves(state: State, task: int) -> None:
    """The line search of the absolute, quantile and Huber losses, for every so-manieth leaf."""
    plan, n_tasks, used, n_leaves = state.plans[0], len(state.tallies), 0, 0
    for leaf in range(plan.n_nodes):
        count = state.totals[leaf, PACKED] & ((1 << plan.count_bits) - 1)
        if state.nodes[leaf].kind != LEAF or count == 0:
            continue
        residuals, filled = state.residuals[used : used + count], 0
        used, n_leaves = used + count, n_leaves + 1
        if n_leaves % n_tasks == task:
            for shard in range(n_tasks):
                for row in state.rows[0, state.stretches[shard, leaf, 0] : state.stretches[shard, leaf, 1]]:
                    residuals[unsigned(filled)] = state.y[row] - state.scores[0, row]
                    filled += 1
            middle, clipped = select_quantile(residuals, 0.5 if plan.loss == HUBER else plan.level), 0.0
            for residual in residuals[: count * (plan.loss == HUBER)]:
                clipped += min(max(residual - middle, -plan.clip), plan.clip)
            state.nodes[leaf].cut = middle + clipped / count


@inlined
def _update_scores(state: State, task: int) -> None:
    plan, nodes, stretches = state.plans[0], state.nodes, state.stretches[task]
    scores, past = state.scores[plan.score], state.borders[ROWS, task + 1]
    if plan.subsample < 1:
        # Rows outside the sample are in no leaf's stretch, so all rows go down the tree.
        for first in range(state.borders[ROWS, task], past, 4 * BLOCK):
            reached = state.rows[0, first : min(first + 4 * BLOCK, past)]
            descend(nodes, state.routes, state.cells, first, reached, state.rows[1, first:])
            for i in range(len(reached)):
                scores[unsigned(first + i)] += plan.rate * nodes[reached[i]].cut
        return
    for leaf in range(plan.n_nodes):
        if nodes[leaf].kind == LEAF:
            step = plan.rate * nodes[leaf].cut
            for row in state.rows[0, stretches[leaf, 0] : stretches[leaf, 1]]:
                scores[row] += step


@inner
def take_task(state: State, job_number: int, task: int) -> None:
    """Do one task of the job, unless another thread has claimed it."""
    if not claim(state.board, job_number, task):
        return
    n_tasks, job, by_shard = len(state.tallies), state.plans[0].job, state.plans[0].counts_by_shard
    if job == GRADIENTS:
        _take_gradients(state, task)
    elif job in (ROOT, PART):
        if job == ROOT:
            _begin_tree(state, task)
        else:
            _part_rows(state, task)
        _count(state, task, range(task, task + 1), range(n_tasks * by_shard))
    elif job == SEARCH:
        if not by_shard:
            _count(state, task, range(n_tasks), range(task, task + 1))
        _search_columns(state, task)
    elif job == QUANTILES:
        _set_robust_leaves(state, task)
    else:
        _update_scores(state, task)
    finish_task(state.board)
