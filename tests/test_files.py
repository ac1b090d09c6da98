"""A file is replaced whole or not at all."""

import os
import resource
import subprocess
import sys

import pytest

from emulators import files

WRITERS = ["replace", "overwrite"]


def write(writer, path, size, limit=None, **options):
    code = f"import sys; from emulators import files; files.{writer}(sys.argv[1], b'n' * {size})"
    limited = limit and (lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    return subprocess.run([sys.executable, "-Bc", code, path], preexec_fn=limited, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("old", [None, b"old", b"o" * 3000, b"o" * 9000], ids=["new", "short", "long", "longer"])
def test_a_failed_write_changes_nothing(writer, old, tmp_path):
    if old:
        (tmp_path / "file").write_bytes(old)
    assert b"File too large" in write(writer, tmp_path / "file", 5000, limit=2000).stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == ([old] if old else [])


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_mode_and_links_are_kept(writer, link, tmp_path):
    target = tmp_path / ("long" * 63)
    target.write_text("the old content")
    target.chmod(0o751)
    link(target, tmp_path / "link")
    getattr(files, writer)(str(tmp_path / "link"), b"new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o751)
    assert os.path.samefile(target, tmp_path / "link")
    assert len(os.listdir(tmp_path)) == 2


def test_standard_output_is_appended_to(tmp_path):
    assert write("replace", "/dev/stdout", 2, stdout=subprocess.PIPE).stdout == b"nn"
    (tmp_path / "link").symlink_to("/dev/stdout")
    with open(tmp_path / "log", "wb", buffering=0) as log:
        log.write(b"earlier ")
        write("replace", tmp_path / "link", 2, stdout=log)
    assert (tmp_path / "log").read_bytes() == b"earlier nn"
