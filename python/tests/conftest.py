import pytest

from libraries import PLACES, Place


@pytest.fixture(params=PLACES)
def place(request):
    """Each array library, on each device that it has."""
    return Place(request.param)
