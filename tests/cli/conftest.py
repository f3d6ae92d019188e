import pytest

from tests.cli.launcher import User, mock_model


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture(scope="module")
def model_url():
    with mock_model() as url:
        yield url
