"""Three standard engineering simulators, each with the ranges of its inputs."""

import numpy as np


def borehole(X: np.ndarray) -> np.ndarray:
    well, reach, upper_flow, upper_head, lower_flow, lower_head, length, conductivity = X.T
    resistance = np.log(reach / well) * (1 + upper_flow / lower_flow) + 2 * length * upper_flow / (
        well**2 * conductivity
    )
    return 2 * np.pi * upper_flow * (upper_head - lower_head) / resistance


def wing_weight(X: np.ndarray) -> np.ndarray:
    area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint = X.T
    cosine = np.cos(np.radians(sweep))
    shape = (aspect / cosine**2) ** 0.6 * taper**0.04 * (100 * thickness / cosine) ** -0.3
    return 0.036 * area**0.758 * fuel**0.0035 * pressure**0.006 * shape * (load * gross) ** 0.49 + area * paint


def piston(X: np.ndarray) -> np.ndarray:
    mass, area, volume, spring, pressure, ambient, filling = X.T
    force = pressure * area + 19.62 * mass - spring * volume / area
    gas = pressure * volume * ambient / filling
    stroke = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * gas) - force)
    return 2 * np.pi * np.sqrt(mass / (spring + area**2 * gas / stroke**2))


RANGES = {
    borehole: ([0.05, 100, 63070, 990, 63.1, 700, 1120, 9855], [0.15, 50000, 115600, 1110, 116, 820, 1680, 12045]),
    wing_weight: ([150, 220, 6, -10, 16, 0.5, 0.08, 2.5, 1700, 0.025], [200, 300, 10, 10, 45, 1, 0.18, 6, 2500, 0.08]),
    piston: ([30, 0.005, 0.002, 1000, 90000, 290, 340], [60, 0.02, 0.01, 5000, 110000, 296, 360]),
}
