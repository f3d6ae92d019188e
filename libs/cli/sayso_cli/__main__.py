from sayso_cli.main import app

app(prog_name="sayso")
