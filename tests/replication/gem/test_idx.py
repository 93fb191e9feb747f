"""Downloads are tested against a server on loopback, never against the real mirrors."""

import gzip
import hashlib
import struct
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

from neuropriors.errors import InputError
from neuropriors.replication.experiments.gem import Data
from neuropriors.replication.experiments.gem.images import FULL_SETS, Source, load_images, read_idx

PART, NAME = "train-images", "train-images-idx3-ubyte"
PIXELS = np.arange(2 * 3 * 4, dtype=np.uint8).reshape(2, 3, 4)
CONTENTS = struct.pack(">4B3I", 0, 0, 8, 3, 2, 3, 4) + PIXELS.tobytes()
GZIPPED = gzip.compress(CONTENTS)
ALTERED = CONTENTS[:-1] + b"\xff"

# mirror: status, body, promised length
REPLIES = {
    "good": (200, GZIPPED, len(GZIPPED)),
    "cut-off": (200, GZIPPED[:20], len(GZIPPED)),
    "short": (200, GZIPPED[:20], 20),
    "altered": (200, gzip.compress(ALTERED), len(gzip.compress(ALTERED))),
    "login-page": (200, b"<html>", 6),
    "gone": (404, b"", 0),
    "busy": (503, b"", 0),
}
FAULTS = [mirror for mirror in REPLIES if mirror != "good"]


class Mirrors(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.path.split("/")[1]
        self.server.asked.append(mirror)
        if mirror == "flaky":
            mirror = ["busy", "cut-off", "good"][len(self.server.asked) - 1]
        status, body, length = REPLIES[mirror]
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    with HTTPServer(("127.0.0.1", 0), Mirrors) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def source(server, *mirrors):
    urls = tuple(f"http://127.0.0.1:{server.server_port}/{mirror}/" for mirror in mirrors)
    return Source(urls, {PART: hashlib.sha256(CONTENTS).hexdigest()})


@pytest.mark.parametrize(
    ("file", "stored"),
    [(NAME, CONTENTS), (f"{NAME}.gz", GZIPPED), (f"{NAME}.gz", gzip.compress(CONTENTS, 0))],
    ids=["plain", "gzipped", "recompressed"],
)
def test_a_local_copy_is_read_however_it_is_compressed(file, stored, server, tmp_path):
    (tmp_path / file).write_bytes(stored)
    assert np.array_equal(read_idx(tmp_path, PART, source(server, "good")), PIXELS)
    assert server.asked == [] and list(tmp_path.iterdir()) == [tmp_path / file]


@pytest.mark.parametrize(
    ("file", "stored"),
    [
        (NAME, CONTENTS[:-1]),
        (NAME, ALTERED),
        (f"{NAME}.gz", b""),
        (f"{NAME}.gz", GZIPPED[:-5]),
        (f"{NAME}.gz", GZIPPED[:10] + b"\xff" * 30),
        (f"{NAME}.gz", gzip.compress(ALTERED)),
    ],
    ids=["cut", "altered", "empty", "gzip cut", "gzip scrambled", "gzip altered"],
)
def test_a_damaged_copy_is_named_with_its_address_and_left_alone(file, stored, server, tmp_path):
    (tmp_path / file).write_bytes(stored)
    with pytest.raises(InputError, match=f"{file} can't be used.*/good/{NAME}.gz"):
        read_idx(tmp_path, PART, source(server, "good"))
    assert (tmp_path / file).read_bytes() == stored


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_mirror_gives_way_to_the_next_and_the_file_is_fetched_once(fault, server, tmp_path):
    folder = tmp_path / "mes données" / "mnist"
    for _ in range(2):
        assert np.array_equal(read_idx(folder, PART, source(server, fault, "good")), PIXELS)
    assert server.asked == [fault, fault, fault, "good"]
    assert [file.read_bytes() for file in folder.iterdir()] == [CONTENTS]


def test_a_mirror_that_fails_twice_is_asked_again(server, tmp_path):
    assert np.array_equal(read_idx(tmp_path, PART, source(server, "flaky")), PIXELS)
    assert server.asked == ["flaky"] * 3


def test_a_download_can_be_read_by_whoever_can_read_other_new_files(server, tmp_path):
    read_idx(tmp_path, PART, source(server, "good"))
    (tmp_path / "other").touch()
    assert (tmp_path / NAME).stat().st_mode == (tmp_path / "other").stat().st_mode


def test_when_every_mirror_fails_nothing_is_kept_and_each_is_named(server, tmp_path):
    with pytest.raises(InputError, match=f"{NAME}.gz is missing") as refusal:
        read_idx(tmp_path, PART, source(server, *FAULTS))
    assert all(f"/{fault}/{NAME}.gz" in str(refusal.value) for fault in FAULTS)
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_written_is_refused_before_any_download(server, tmp_path):
    (tmp_path / "data").touch()
    with pytest.raises(InputError, match="you can write to"):
        read_idx(tmp_path / "data" / "mnist", PART, source(server, "good"))
    assert server.asked == []


def test_a_missing_full_set_never_falls_back_to_a_stand_in(server, tmp_path, monkeypatch):
    gone = replace(FULL_SETS["mnist"], mirrors=source(server, "gone").mirrors)
    monkeypatch.setitem(FULL_SETS, "mnist", gone)
    with pytest.raises(InputError, match="set data_dir to a folder that holds mnist/"):
        load_images(Data(images="mnist"), tmp_path)
