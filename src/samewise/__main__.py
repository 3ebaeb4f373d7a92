from samewise.cli.main import run

run()
