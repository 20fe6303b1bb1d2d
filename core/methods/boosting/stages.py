"""The stages of boosting, as the leading thread runs them: gradients, a tree for each score, and its step."""

import math

import numpy as np

from core.arrays import Array, Floats
from core.methods.boosting.jobs import hessian, is_sampled, searched_node, select_quantile, take_task
from core.methods.boosting.losses import ABSOLUTE_ERROR, HUBER, LOG_LOSS, POISSON, QUANTILE
from core.methods.boosting.state import (
    GRADIENTS,
    LISTED_SQUARES,
    PARTITION,
    QUANTILES,
    ROOT,
    SEARCH,
    SLOT,
    UPDATE,
    State,
)
from core.runtime.compiling import entry, inlined, merged, signed
from core.runtime.kernel_random import splitmix64
from core.runtime.spin_pool import announce, await_job, await_tasks, dismiss, is_soon_done
from core.tree.grow.assembly import write_levels
from core.tree.grow.frontier import pop, push
from core.tree.routing import CUT, LEAF
from core.tree.search.gain import TIE, may_split
from core.tree.search.histograms import GRADIENT, PACKED, SQUARES, best_grouping
from core.tree.search.sorting import PAYLOAD
from core.tree.search.thresholds import cut_between

MAX_LOG_ODDS_STEP = 10.0
"""A leaf of rows that were all but ruled out has a Newton step without bound, which would wreck the fit."""
_HESSIAN_BITS = 50
"""Up to this size, a sum of Hessians less the smallest of them is still another float."""


@inlined
def _run(state: State, job: int) -> None:
    state.plans[0].job = job
    number = announce(state.counters)
    for task in range(len(state.partials)):
        if task == 0 or not is_soon_done(state.counters, number, len(state.partials)):
            take_task(state, number, task)
    await_tasks(state.counters, number, len(state.partials))


@inlined
def _set_children(state: State, parent: int, gradient: int, packed: int) -> int:
    """From the first child's sums. Gives the heavier child, which takes the rows that nothing is known of."""
    plan, totals, first = state.plans[0], state.totals, state.plans[0].n_nodes
    mask, other_packed = (1 << plan.count_bits) - 1, totals[parent, PACKED] - packed
    totals[first, GRADIENT], totals[first, PACKED] = gradient, packed
    totals[first + 1, GRADIENT], totals[first + 1, PACKED] = totals[parent, GRADIENT] - gradient, other_packed
    is_second_smaller = other_packed & mask < packed & mask
    plan.smaller, plan.larger = first + is_second_smaller, first + 1 - is_second_smaller
    return signed(packed >> plan.count_bits < (other_packed >> plan.count_bits) * (1 - TIE))


@inlined
def _write_cut(state: State, parent: int, sums: Array) -> None:
    record, node, n_bins = state.records[parent], state.nodes[parent], len(sums) >> 1
    without_missing = signed(record.below >= n_bins)
    below = above = record.below - without_missing * n_bins
    packed, column = sums[2 * below + PACKED], record.column
    while sums[2 * below - 2 + PACKED] == packed:
        below -= 1
    while above < n_bins and sums[2 * above + PACKED] == packed:
        above += 1
    gradient = sums[2 * below + GRADIENT] - without_missing * sums[GRADIENT]
    heavier = _set_children(state, parent, gradient, packed - without_missing * sums[PACKED])
    node.kind, node.cut, node.missing = CUT, np.inf, without_missing if sums[PACKED] else heavier
    record.below = 255
    if above < n_bins:
        low, high = state.bounds[column, below, 1], state.bounds[column, above, 0]
        node.cut = cut_between(low, high, state.kinds[column])
        # Rows outside the sample may lie in the bins between, and must go where the cut sends them.
        while below + 1 < above and state.bounds[column, below + 1, 0] <= node.cut:
            below += 1
        if state.bounds[column, below, 1] > node.cut:
            low = state.bounds[column, below, 1]
            node.cut = cut_between(low, state.bounds[column, below + 1, 0], state.kinds[column])
        record.below = below


@inlined
def _write_grouping(state: State, parent: int, sums: Array, used: int) -> int:
    """Gives how much of the routes is then used."""
    node, scratch, n_bins = state.nodes[parent], state.scratch[len(state.partials)], len(sums) >> 1
    n_first = best_grouping(searched_node(state, parent), sums, scratch)[1]
    keys, ordered, running = scratch[0], scratch[1], scratch[2]
    heavier = _set_children(state, parent, running[2 * n_first + GRADIENT], running[2 * n_first + PACKED])
    n_present = 0
    for code in range(n_bins):
        n_present += scratch[3, 2 * code + PACKED] > 0
    for part in range((n_bins + 31) >> 5):
        state.moved_codes[part] = -signed(state.plans[0].smaller == node.child + heavier)
    n_listed = n_first if heavier else n_present - n_first
    for place in range(n_listed):
        code = ordered[place + (0 if heavier else n_first)] & PAYLOAD
        keys[place] = (code << 32) | (1 - heavier)
        state.moved_codes[code >> 5] ^= 1 << (code & 31)
    return write_levels(
        node, state.kinds[node.column], 2, heavier, keys, n_listed, ordered, state.routes, used
    )


@inlined
def _write_split(state: State, parent: int, used: int) -> int:
    """Settle the parent's split, and its children's sums. Gives how much of the routes is then used."""
    node, column, offsets = state.nodes[parent], state.records[parent].column, state.offsets
    sums = state.histograms[state.totals[parent, SLOT], 2 * offsets[column] : 2 * offsets[column + 1]]
    node.column, node.child = column, state.plans[0].n_nodes
    if state.kinds[column] > 0:
        return _write_grouping(state, parent, sums, used)
    _write_cut(state, parent, sums)
    return used


@inlined
def _queue_if_splittable(state: State, node: int, child: int, n_queued: int) -> int:
    record, gains, best = state.records[node], state.gains[child], 0
    for column in range(len(gains)):
        best = column if gains[column] > gains[best] + TIE * abs(gains[best]) else best
    record.start, record.column, record.score, record.below = node, best, gains[best], state.cuts[child, best]
    # At the root a split may gain nothing, so that the next can gain much, as on XOR.
    if gains[best] > 0 or (node == 0 and gains[best] == 0 and state.totals[0, SQUARES] > 0):
        push(state.queue, n_queued, node, state.records)
        return n_queued + 1
    return n_queued


@merged
def _grow(state: State) -> int:
    """Grow one tree, best first. Gives how much of the routes it uses."""
    plan, totals, records, partials = state.plans[0], state.totals, state.records, state.partials
    mask = (1 << plan.count_bits) - 1
    plan.tree_seed = splitmix64(signed(splitmix64(~plan.seed)) + plan.stage * len(state.scores) + plan.score)
    plan.n_nodes, plan.smaller, plan.larger, plan.builds_by_shard, is_searched = 1, 0, 0, True, True
    totals[0, GRADIENT] = totals[0, PACKED] = totals[0, SLOT] = records[0].depth = n_queued = used = signed(0)
    state.nodes[0].kind = LEAF
    while True:
        _run(state, PARTITION if plan.larger else ROOT)
        smaller, larger = plan.smaller, plan.larger
        totals[smaller, SQUARES] = 0
        for task in range(len(partials)):
            totals[smaller, SQUARES] += state.listed[task, LISTED_SQUARES]
            for at in range(0 if larger else 2 * state.offsets[1]):
                totals[0, at & 1] += partials[task, 2 * state.partial_offsets[0] + at]
        if larger:
            totals[larger, SQUARES] = totals[plan.parent, SQUARES] - totals[smaller, SQUARES]
        if is_searched and totals[0, PACKED]:
            _run(state, SEARCH)
            for child in range(2 if larger else 1):
                n_queued = _queue_if_splittable(state, larger if child else smaller, child, n_queued)
        n_leaves, first = (plan.n_nodes + 1) // 2, plan.n_nodes
        if n_queued == 0 or n_leaves >= plan.max_leaves:
            return used
        parent = plan.parent = pop(state.queue, n_queued, records)
        n_queued, used = n_queued - 1, _write_split(state, parent, used)
        totals[plan.smaller, SLOT], totals[plan.larger, SLOT] = n_leaves, totals[parent, SLOT]
        records[first].depth = records[first + 1].depth = records[parent].depth + 1
        state.nodes[first].kind = state.nodes[first + 1].kind = LEAF
        may_go_on = may_split(plan, totals[plan.larger, PACKED] & mask, records[first].depth)
        plan.n_nodes, is_searched = first + 2, may_go_on and n_leaves + 1 < plan.max_leaves
        plan.builds_by_shard = is_searched and totals[plan.smaller, PACKED] & mask > plan.max_rows_by_column


@merged
def _set_leaves(state: State) -> None:
    plan, totals, width = state.plans[0], state.totals, len(state.scores)
    for leaf in range(plan.n_nodes):
        node = state.nodes[leaf]
        if node.kind == LEAF:
            weight = max(totals[leaf, PACKED] >> plan.count_bits, 1) / plan.weight_scale + plan.l2
            step = totals[leaf, GRADIENT] / plan.gradient_scale / weight
            if plan.loss == LOG_LOSS:
                step *= (width - 1) / width if width > 1 else 1.0
                step = min(max(step, -MAX_LOG_ODDS_STEP), MAX_LOG_ODDS_STEP)
            elif plan.loss == POISSON and step > 0:
                # The exact line search, which Newton's step overshoots. Downwards it is the one without bound.
                step = math.log1p(step)
            node.cut, node.child, node.column, node.missing = step, 0, -1, 0
    if plan.loss in (ABSOLUTE_ERROR, HUBER, QUANTILE):
        _run(state, QUANTILES)
    for leaf in range(plan.n_nodes):
        if state.nodes[leaf].kind == LEAF:
            state.by_slot[0, totals[leaf, SLOT]] = plan.rate * state.nodes[leaf].cut


@merged
def _compute_gradients(state: State) -> float:
    """Gives the mean loss, which comes with them."""
    plan, total = state.plans[0], 0.0
    if plan.loss == HUBER:
        for row in range(len(state.y)):
            state.residuals[row] = abs(state.y[row] - state.scores[0, row])
        for row in range(len(state.weights)):
            state.residual_weights[row] = state.weights[row]
        # With a delta of zero, as where most rows are already exact, nothing more would be learnt.
        plan.clip = select_quantile(state.residuals, state.residual_weights, plan.level) or np.inf
    _run(state, GRADIENTS)
    for loss in state.block_losses:
        total += loss
    return total / plan.total_weight


@inlined
def _set_scales(state: State) -> None:
    """The fixed-point scales for the score in hand, as fine as they can be without a sum overflowing."""
    plan, max_gradient = state.plans[0], 1e-280
    for task in range(len(state.partials)):
        max_gradient = max(max_gradient, state.max_gradients[task, plan.score])
    plan.gradient_scale = (1 << (61 - plan.count_bits)) / max_gradient
    if len(state.weights) or plan.loss == POISSON:
        # Scaled by the greatest of very uneven Hessians, the others would round to nothing.
        gradients, total = state.gradients[plan.score], 1e-280
        for row in range(len(gradients)):
            weight = state.weights[row] if len(state.weights) else 1.0
            total += weight * hessian(plan.loss, gradients[row], state.scores[plan.score, row])
        plan.weight_scale = (1 << min(61 - plan.count_bits, _HESSIAN_BITS)) / total
    else:
        plan.weight_scale = (1 << (62 - 2 * plan.count_bits)) / max_gradient if plan.loss >= LOG_LOSS else 1.0


@inlined
def _sum_moments(state: State) -> None:
    """Without weights they follow from the histograms' totals. With them, the rows are read again."""
    plan, moments, totals = state.plans[0], state.moments, state.totals
    gradients, unit = state.gradients[plan.score], (1 << plan.square_shift) / plan.gradient_scale
    leaf_weights, leaf_squares = state.by_slot[1], state.by_slot[2]
    for slot in range((plan.n_nodes + 1) // 2):
        leaf_weights[slot] = leaf_squares[slot] = 0.0
    for row in range(len(state.weights)):
        weight = state.weights[row] * is_sampled(state, row)
        leaf_weights[state.slots[row]] += weight
        leaf_squares[state.slots[row]] += weight * gradients[row] ** 2
    for node in range(plan.n_nodes - 1, -1, -1):
        weight = squares = 0.0
        if len(state.weights) == 0:
            weight = float(totals[node, PACKED] & ((1 << plan.count_bits) - 1))
            squares = totals[node, SQUARES] * unit * unit
        elif state.nodes[node].kind == LEAF:
            weight, squares = leaf_weights[totals[node, SLOT]], leaf_squares[totals[node, SLOT]]
        else:
            for child in range(state.nodes[node].child, state.nodes[node].child + 2):
                weight, squares = weight + moments[child, 0], squares + moments[child, 2]
        moments[node, 0], moments[node, 2] = weight, squares
        moments[node, 1] = totals[node, GRADIENT] / plan.gradient_scale


@entry
def run_stages(
    state: State, worker: int, losses: Floats, nodes: Array, routes: Array, node_stats: Floats, sizes: Array
) -> None:
    """Lead as worker 0, or else assist. The outputs are by score and stage; `losses` has one stage more.

    `node_stats` gets each node's rows, weight and variance of the gradient.
    """
    if worker:
        job = await_job(state.counters, 0)
        while job > 0:
            take_task(state, job, worker)
            job = await_job(state.counters, job)
        return
    plan = state.plans[0]
    for stage in range(len(losses)):
        if stage or plan.stage == 0:
            losses[stage] = _compute_gradients(state)
        for score in range(len(state.scores) if stage < len(losses) - 1 else 0):
            plan.score = score
            _set_scales(state)
            used = _grow(state)
            _set_leaves(state)
            _sum_moments(state)
            _run(state, UPDATE)
            sizes[score, stage, 0], sizes[score, stage, 1] = plan.n_nodes, used
            for at in range(used):
                routes[score, stage, at] = state.routes[at]
            for node in range(plan.n_nodes):
                count = state.totals[node, PACKED] & ((1 << plan.count_bits) - 1)
                weight = state.moments[node, 0]
                mean = state.moments[node, 1] / (weight or 1.0)
                variance = state.moments[node, 2] / (weight or 1.0) - mean * mean
                nodes[score, stage, node] = state.nodes[node]
                node_stats[0, score, stage, node], node_stats[1, score, stage, node] = count, weight
                node_stats[2, score, stage, node] = max(variance, 0.0)
        plan.stage += stage < len(losses) - 1
    dismiss(state.counters)
