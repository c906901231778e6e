from tests.cli.conftest import ask, run

__all__ = ["ask", "run"]
