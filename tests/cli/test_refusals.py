"""Mistakes get one sentence that says what to do."""

import socket

import pytest

from sayso_cli import __version__
from tests.support.programs import free_port


def refusal(answer):
    assert (answer.returncode, answer.stdout) == (1, "")
    assert answer.stderr.startswith("Error: ")
    return answer.stderr


def up(user, *options):
    return user.run("up", "--data-dir", user.data_dir, "--port", free_port(), *options)


def test_version(user):
    assert user.run("--version").stdout == f"sayso {__version__}\n"


def test_a_busy_port_is_named(user):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        message = refusal(up(user, "--port", port))
    assert f"Port {port} is in use" in message
    assert "--port" in message


def test_missing_keys_are_not_made_again_beside_a_database(user):
    user.data_dir.mkdir()
    (user.data_dir / "risk.db").touch()
    assert "keys.json is missing, but Sayso's databases exist" in refusal(up(user))
    assert not (user.data_dir / "keys.json").exists()


@pytest.mark.parametrize("content", ["", "[]", '{"grant_private_key": "00", "vault_key": "short"}'])
def test_damaged_keys_are_left_alone(user, content):
    user.data_dir.mkdir()
    (user.data_dir / "keys.json").write_text(content)
    assert "keys.json is damaged" in refusal(up(user))
    assert (user.data_dir / "keys.json").read_text() == content


@pytest.mark.parametrize(
    ("option", "value", "advice"),
    [
        ("--database-url", "postgresql://me:hunter2@127.0.0.1/sayso", "must contain {service}"),
        ("--database-url", "mysql://me:hunter2@127.0.0.1/{service}", "must be a PostgreSQL URL"),
        ("--database-url", "postgresql://me:hunter2@127.0.0.1:port/{service}", "not a valid URL"),
        ("--database-url", "postgresql://me:hunter2@/{service}?host=/nonexistent", "Cannot open the gateway database"),
        ("--redis-url", "127.0.0.1:6379", "must start with redis://"),
        ("--data-dir", "/dev/null/data", "Not a directory"),
    ],
)
def test_a_bad_option_is_explained(user, option, value, advice):
    message = refusal(up(user, option, value))
    assert advice in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("env", "advice"),
    [
        ({}, "Start it with `sayso up`"),
        ({"SAYSO_URL": "http://127.0.0.1:{port}"}, "SAYSO_TOKEN must hold"),
        ({"SAYSO_URL": "127.0.0.1:{port}", "SAYSO_TOKEN": "sayso_x"}, "must start with http://"),
        ({"SAYSO_URL": "http://127.0.0.1:{port}", "SAYSO_TOKEN": "sayso_x"}, "Cannot reach Sayso at"),
        ({"SAYSO_URL": "http://127.0.0.1:{port}", "SAYSO_TOKEN": "two\nlines"}, "Check SAYSO_TOKEN"),
    ],
)
def test_ticker_without_a_server_says_what_to_do(user, env, advice):
    env = {name: value.format(port=free_port()) for name, value in env.items()}
    assert advice in refusal(user.run("ticker", "AAPL", **env))
