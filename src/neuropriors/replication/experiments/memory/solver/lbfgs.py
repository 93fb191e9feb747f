"""L-BFGS with a backtracking line search (Nocedal and Wright, Algorithms 7.4 and 7.5).

SciPy's L-BFGS-B spends longer on its bounds machinery than these objectives take to evaluate.
"""

from collections import deque
from collections.abc import Callable

from scipy.linalg.blas import daxpy, ddot

from neuropriors.arrays import Array

MEMORY = 10
FIRST_STEP = 0.01
ARMIJO = 1e-4
ROUNDING = 1e-13  # a relative gain below this is lost in the objective's rounding

# (step, change in gradient, their dot product)
History = deque[tuple[Array, Array, float]]


def minimise(objective: Callable[[Array], tuple[float, Array]], x: Array, iterations: int) -> Array:
    """Descend from the vector `x`. `objective` returns its value and gradient."""
    history: History = deque(maxlen=MEMORY)
    value, gradient = objective(x)
    for _ in range(iterations):
        step = _direction(gradient, history)
        while True:
            promised = -ddot(gradient, step)
            if not promised > ROUNDING * abs(value):
                return x
            new_value, new_gradient = objective(x + step)
            if value - new_value >= ARMIJO * promised:
                break
            step *= 0.3
        change = new_gradient - gradient
        if (curvature := ddot(step, change)) > 0:
            history.append((step, change, curvature))
        x, value, gradient = x + step, new_value, new_gradient
    return x


def _direction(gradient: Array, history: History) -> Array:
    """The two-loop recursion. `daxpy` adds to its second argument in place."""
    if not history:
        return -FIRST_STEP * gradient
    direction, alphas = -gradient, []
    for step, change, curvature in reversed(history):
        alphas.append(ddot(step, direction) / curvature)
        daxpy(change, direction, a=-alphas[-1])
    _, change, curvature = history[-1]
    direction *= curvature / ddot(change, change)
    for step, change, curvature in history:
        daxpy(step, direction, a=alphas.pop() - ddot(change, direction) / curvature)
    return direction
