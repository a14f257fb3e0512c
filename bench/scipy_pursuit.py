"""Pure sigmoid and ridgelet pursuit on NumPy and SciPy, as a baseline for speed."""

import numpy as np
from scipy.optimize import least_squares
from scipy.special import expit


def sigmoid(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    value = expit(t)
    return value, value * (1 - value)


def mexican_hat(t: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bell = np.exp(-t * t / 2)
    return (t * t - 1) * bell, t * (3 - t * t) * bell


class ScipyPursuit:
    """Each step screens random atoms on 2,000 rows, runs Levenberg-Marquardt there from the best four,
    and finishes the winner on all rows. The tolerance at step n is 0.002 / n, as in the core."""

    def __init__(self, mother, n_terms: int) -> None:
        self.mother, self.n_terms = mother, n_terms

    def _design(self, X: np.ndarray) -> np.ndarray:
        return np.c_[(X - self.center) / self.scale, np.ones(len(X))]

    def _descend(self, Z: np.ndarray, r: np.ndarray, start: np.ndarray, tolerance: float):
        def residual(p: np.ndarray) -> np.ndarray:
            return p[0] * self.mother(Z @ p[1:])[0] - r

        def jacobian(p: np.ndarray) -> np.ndarray:
            value, slope = self.mother(Z @ p[1:])
            return np.c_[value, (p[0] * slope)[:, None] * Z]

        return least_squares(residual, start, jacobian, method="lm", ftol=tolerance, max_nfev=50)

    def fit(self, X: np.ndarray, y: np.ndarray) -> ScipyPursuit:
        self.center, self.scale, self.mean, self.atoms = X.mean(0), X.std(0), y.mean(), []
        Z, r, rng = self._design(X), y - self.mean, np.random.default_rng(0)
        for step in range(1, self.n_terms + 1):
            head, part = Z[:2000], r[:2000]
            W = rng.standard_normal((Z.shape[1], 200))
            W[:-1] /= np.linalg.norm(W[:-1], axis=0)
            W *= rng.choice([0.5, 1, 2, 4], 200)
            values = self.mother(head @ W)[0]
            norms = np.sum(values**2, axis=0) + 1e-12
            c = part @ values / norms
            fits = [
                self._descend(head, part, np.r_[c[k], W[:, k]], 2e-3 / step) for k in np.argsort(-c * c * norms)[:4]
            ]
            best = min(fits, key=lambda fit: fit.cost).x
            self.atoms.append(best if len(r) == len(part) else self._descend(Z, r, best, 2e-3 / step).x)
            r = r - self.atoms[-1][0] * self.mother(Z @ self.atoms[-1][1:])[0]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.mean + sum(p[0] * self.mother(self._design(X) @ p[1:])[0] for p in self.atoms)
