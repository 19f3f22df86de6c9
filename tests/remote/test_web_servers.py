"""Web servers that redirect, ration, spell names their own way or sit behind a proxy."""

import json
import shutil
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import certifi
import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_ssl_devcert
from werkzeug.utils import send_file

from curator.errors import CuratorError
from curator.remote import connections, identity, locate, store
from tests.support.buckets import serving
from tests.support.datasets import write_examples
from tests.support.servers import website

CONTENT = bytes(range(200))


def count(curator, url):
    return json.loads(curator("info", url, "--json"))["records"]


def ranged(request):
    response = Response(CONTENT, headers={"ETag": '"1"'})
    return response.make_conditional(request, accept_ranges=True, complete_length=len(CONTENT))


@contextmanager
def keeping_alive():
    """Yields a server's address, and the client's port, target and headers of each request."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            requests.append((self.client_address[1], self.path, self.headers))
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            body = CONTENT[first : min(last + 1, first + 7)]
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {first}-{first + len(body) - 1}/{len(CONTENT)}")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_port}", requests
        server.shutdown()
    connections._pool.cache_clear()


def test_short_ranges_are_continued_over_one_connection():
    with keeping_alive() as (address, requests):
        assert locate(f"http://{address}/file").read_range(3, 40) == CONTENT[3:40]
    assert len(requests) == 7
    assert len({port for port, _, _ in requests}) == 1


def test_a_proxy_is_used_unless_the_host_is_exempt(monkeypatch):
    with keeping_alive() as (proxy, proxied), keeping_alive() as (address, direct):
        monkeypatch.setenv("http_proxy", f"http://me:dummy@{proxy}")
        assert locate(f"http://{address}/file").read_range(0, 5) == CONTENT[:5]
        assert (len(direct), len(proxied)) == (2, 0)
        monkeypatch.setenv("no_proxy", "")
        assert locate(f"http://{address}/file").read_range(0, 5) == CONTENT[:5]
    assert [target for _, target, _ in proxied] == [f"http://{address}/file"] * 2
    assert proxied[0][2]["Proxy-Authorization"] == "Basic bWU6ZHVtbXk="


def test_a_python_without_root_certificates_uses_those_of_certifi(tmp_path, monkeypatch):
    certificate, key = make_ssl_devcert(str(tmp_path / "server"), host="localhost")
    monkeypatch.setenv("no_proxy", "localhost")
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: None)
    monkeypatch.setattr(certifi, "where", lambda: certificate)
    connections._pool.cache_clear()
    with serving(Request.application(ranged), ssl_context=(certificate, key)) as server:
        assert locate(f"{server.url.replace('127.0.0.1', 'localhost')}/file").read_bytes() == CONTENT
    connections._pool.cache_clear()


def test_files_that_differ_only_in_the_query_share_no_cache(curator, tmp_path):
    for label in (1, 2):
        write_examples(tmp_path / str(label), [{"label": label, "pad": "p" * 600}] * 2000)

    @Request.application
    def download(request):
        return send_file(tmp_path / request.args["file"], request.environ, etag="same")

    with serving(download) as server:
        for label in (1, 2):
            url = f"{server.url}/download?file={label}"
            assert json.loads(curator("show", url, "--json"))["label"] == label
            assert curator("stats", url, "--json") == curator("stats", tmp_path / str(label), "--json")


def test_a_query_is_part_of_an_identity_and_a_signature_is_not():
    def named(query):
        return identity(locate(f"http://127.0.0.1/get{query}"))

    assert named("?X-Amz-Signature=a&X-Amz-Date=1") == named("?sig=b&se=2") == "http://127.0.0.1/get"
    assert named("?file=cats&sig=a") == named("?file=cats&sig=b") != named("?file=dogs&sig=a")
    assert named("?st=1") != named("?st=2")
    assert "cats" not in named("?file=cats")


@pytest.mark.parametrize("name", ["data", "data/"])
def test_a_folder_behind_a_password_opens(curator, shards, name):
    with serving(website(shards.parent, password="dummy")) as server:
        assert count(curator, f"{server.url.replace('//', '//me:dummy@')}/{name}") == 48


def test_a_redirect_is_followed_once_and_without_the_password():
    tickets, passwords = [], []

    @Request.application
    def storage(request):
        passwords.append(request.authorization)
        return ranged(request) if request.args["ticket"] == tickets[-1] else Response(status=403)

    @Request.application
    def front(request):
        tickets.append(str(len(tickets)))
        return Response(status=302, headers={"Location": f"{other.url}/file?ticket={tickets[-1]}"})

    with serving(storage) as other, serving(front) as server:
        path = locate(f"{server.url.replace('//', '//me:dummy@')}/file")
        assert path.read_range(0, 5) + path.read_range(5, 9) == CONTENT[:9]
        assert len(server.requests) == 1
        tickets.append("the first has expired")
        assert path.read_range(9, 12) + path.read_range(12, 20) == CONTENT[9:20]
        assert len(server.requests) == 2
    assert set(passwords) == {None}


def test_retry_after_is_obeyed_within_reason(monkeypatch):
    waits, asked = [], ["15"]
    monkeypatch.setattr(store, "time", type("Clock", (), {"sleep": waits.append}))

    @Request.application
    def rationing(request):
        return Response(status=429, headers={"Retry-After": asked.pop()}) if asked else ranged(request)

    with serving(rationing) as server:
        assert locate(f"{server.url}/file").read_bytes() == CONTENT
        asked.append("3600")
        with pytest.raises(CuratorError, match=r"429 Too Many Requests\. It asks for a wait of 3,600 s"):
            locate(f"{server.url}/file").read_bytes()
    assert waits == [15]


@pytest.mark.parametrize("stem", ["my set", "données", "50% #1?", "l'été"])
def test_names_are_matched_as_they_read(curator, shards, tmp_path, stem):
    (folder := tmp_path / "site" / "set [1]").mkdir(parents=True)
    try:
        shutil.copy(shards / "pets-00000-of-00006", folder / f"{stem}-00000-of-00001")
    except OSError:
        pytest.skip("This system allows no such name")
    spellings = {quote(stem)} if "%" in stem else {stem, quote(stem)}
    with serving(website(folder.parent)) as server:
        for name in ("", *(spelling + ending for spelling in spellings for ending in ("@1", "-*"))):
            assert count(curator, f"{server.url}/set [1]/{name}") == 8
        (child,) = locate(f"{server.url}/set [1]").iterdir()
        assert child.name == f"{stem}-00000-of-00001"
        assert locate(str(child)) == child == child.with_name(child.name)


@pytest.mark.parametrize("name", ["data", "data/"])
def test_a_folder_opens_on_a_server_that_does_not_redirect(curator, shards, name):
    with serving(website(shards.parent)) as server:
        server.refuses = lambda method, path: path == "/data"
        server.refusal = "404 Not Found"
        assert count(curator, f"{server.url}/{name}") == 48


def test_a_url_answers_what_any_path_does(tmp_path):
    path = locate("s3://bucket/set/train.tfrecord")
    assert path.is_absolute()
    assert (path.anchor, path.stem, path.suffix) == ("s3://bucket/", "train", ".tfrecord")
    assert path.relative_to(path.parent.parent) == Path("set/train.tfrecord")
    assert not path.is_relative_to(tmp_path)
    assert not path.is_relative_to(locate("s3://other/set"))
    assert not tmp_path.is_relative_to(path)
