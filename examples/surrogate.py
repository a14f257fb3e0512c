"""A surrogate of a simulator from 300 runs, with gradients."""

import numpy as np

from ridgepursuit import ProjectionPursuitRegressor


def deflection(X):
    """The sag in metres of a cantilever, from its load (N), length, stiffness (Pa), width and depth (m)."""
    load, length, stiffness, width, depth = X.T
    return 4 * load * length**3 / (stiffness * width * depth**3)


low, high = [800, 1.5, 6e10, 0.04, 0.08], [1200, 2.5, 8e10, 0.06, 0.12]
runs, new = np.split(np.random.default_rng(0).uniform(low, high, (1300, 5)), [300])

surrogate = ProjectionPursuitRegressor().fit(runs, deflection(runs))
error = np.std(surrogate.predict(new) - deflection(new)) / deflection(new).std()
print(f"{surrogate.n_terms_} terms; RMSE / sd on new runs: {error:.4f}")

# The gradient is in the simulator's own units, so this gives each input's exponent: 1, 3, -1, -1, -3.
design = np.mean([low, high], axis=0)[None]
exponents = (surrogate.gradient(design) * design / surrogate.predict(design))[0]
print("Exponents:", exponents.round(2))
