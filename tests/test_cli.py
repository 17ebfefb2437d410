import pytest

from kb import __version__, cli


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["--version"], f"Known Bugs {__version__}\n"), (["--help"], "  import_bugs "), ([], "  serve ")],
)
def test_the_command_describes_the_product_and_not_django(monkeypatch, capsys, arguments, expected):
    monkeypatch.setattr("sys.argv", ["knownbugs", *arguments])
    monkeypatch.setattr("django.setup", lambda: None)
    cli.main()
    assert expected in (printed := capsys.readouterr().out)
    assert "makemigrations" not in printed


def test_ctrl_c_ends_a_command_with_a_sentence(monkeypatch, capsys):
    def interrupted():
        raise KeyboardInterrupt

    monkeypatch.setattr("sys.argv", ["knownbugs", "import_bugs", "bugs.json"])
    monkeypatch.setattr("django.core.management.execute_from_command_line", interrupted)
    with pytest.raises(SystemExit) as stop:
        cli.main()
    assert (stop.value.code, capsys.readouterr().err) == (
        130,
        "Stopped. What was saved before this is kept.\n",
    )
