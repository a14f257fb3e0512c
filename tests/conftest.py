import matplotlib
import pytest
from hypothesis import HealthCheck, settings
from sklearn.base import clone

matplotlib.use("Agg")
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=12, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def model(request):
    return clone(request.param)
