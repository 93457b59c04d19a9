import pytest
from support import serving


@pytest.fixture(scope="package")
def url(toy_model):
    with serving("truecase", "sentiment", "titles", "chat", toy_model) as (_, address):
        yield address
