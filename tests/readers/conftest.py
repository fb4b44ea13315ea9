"""Other programs' readers and writers check our files. `voxcarve` must be on the PATH."""

import json
import subprocess

import pytest


class Program:
    """Runs `voxcarve` in a scratch folder."""

    def __init__(self, folder):
        self.folder = folder

    def _run(self, arguments):
        command = ["voxcarve", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def __call__(self, *arguments):
        """Return the finished process, which must have succeeded."""
        done = self._run(arguments)
        assert done.returncode == 0, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def refuses(self, *arguments):
        """Return the message of a failure that is no panic."""
        done = self._run(arguments)
        assert done.returncode == 1 and "panicked" not in done.stderr, done.stderr
        return done.stderr

    def apply(self, edits, *arguments):
        (self.folder / "recipe.json").write_text(json.dumps({"version": 1, "edits": edits}))
        return self("apply", "recipe.json", *arguments, "--backend", "cpu")


@pytest.fixture
def voxcarve(tmp_path):
    return Program(tmp_path)
