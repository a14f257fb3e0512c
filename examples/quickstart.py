"""Fit a real table, and print the test score and the terms."""

from sklearn.datasets import load_diabetes
from sklearn.model_selection import train_test_split

from ridgepursuit import ProjectionPursuitRegressor

table = load_diabetes(scaled=False)
X_train, X_test, y_train, y_test = train_test_split(table.data, table.target, random_state=1)

model = ProjectionPursuitRegressor().fit(X_train, y_train)

print(f"Test R^2: {model.score(X_test, y_test):.3f}\n")
print(model.summary())
print("\nColumns:", ", ".join(f"x{j} = {name}" for j, name in enumerate(table.feature_names)))
