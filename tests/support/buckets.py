"""An S3 server on loopback (moto), behind a gate that counts the traffic and can interrupt it.

Import the fixtures `s3_server` and `bucket` into a conftest. Child processes reach the same server.
"""

import os
import threading
import uuid
from contextlib import contextmanager

import pytest


class Gate:
    """A WSGI wrapper. A request for which `refuses(method, path)` is true is answered with `refusal`.

    So is one for which `requires(environ)` is false.
    """

    def __init__(self, app):
        self.app = app
        self.reset()

    def reset(self):
        self.refuses = lambda method, path: False
        self.refusal = "503 Service Unavailable"
        self.requires = lambda environ: True
        self.requests = []
        """Method, path, and the number of bytes in the answer."""

    def __call__(self, environ, start_response):
        method, path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        if self.refuses(method, path) or not self.requires(environ):
            environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
            start_response(self.refusal, [("Content-Length", "0")])
            return []
        answer = self.app(environ, start_response)
        body = b"".join(answer)
        if hasattr(answer, "close"):  # As WSGI asks: it may hold a file open.
            answer.close()
        self.requests.append((method, path, len(body)))
        return [body]

    @contextmanager
    def interrupted(self):
        self.refuses = lambda method, path: True
        try:
            yield
        finally:
            self.refuses = lambda method, path: False


@contextmanager
def serving(app, **options):
    """Yields the gate, whose `url` is the server's."""
    from werkzeug.serving import WSGIRequestHandler, make_server

    class Quiet(WSGIRequestHandler):
        def log(self, *_):
            pass

    gate = Gate(app)
    server = make_server("127.0.0.1", 0, gate, threaded=True, request_handler=Quiet, **options)
    gate.url = f"http{'s' * bool(options.get('ssl_context'))}://127.0.0.1:{server.port}"
    thread = threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True)
    thread.start()
    try:
        yield gate
    finally:
        server.shutdown()
        thread.join()


class Bucket:
    def __init__(self, gate):
        import boto3

        self.gate, self.name = gate, f"b-{uuid.uuid4().hex[:12]}"
        self.url = f"s3://{self.name}"
        self.client = boto3.client("s3", endpoint_url=gate.url)
        self.client.create_bucket(Bucket=self.name)

    def put(self, key, data):
        self.client.put_object(Bucket=self.name, Key=key, Body=data)
        return f"{self.url}/{key}"

    def put_folder(self, folder, prefix="set"):
        for file in sorted(folder.iterdir()):
            self.put(f"{prefix}/{file.name}", file.read_bytes())
        return f"{self.url}/{prefix}"

    def get(self, key):
        return self.client.get_object(Bucket=self.name, Key=key)["Body"].read()

    def keys(self, prefix=""):
        listing = self.client.list_objects_v2(Bucket=self.name, Prefix=prefix)
        return [entry["Key"] for entry in listing.get("Contents", [])]

    def files(self, prefix):
        return {key.removeprefix(prefix): self.get(key) for key in self.keys(prefix)}

    def fetched(self, prefix):
        """How many bytes of these objects have been read."""
        start = f"/{self.name}/{prefix}"
        return sum(
            size for method, path, size in self.gate.requests if method == "GET" and path.startswith(start)
        )


_running = []


def start_s3():
    """One for the whole run, because clients keep their endpoint. The environment names it from then on."""
    if not _running:
        from moto.server import create_backend_app

        context = serving(create_backend_app("s3"))
        _running.extend([context.__enter__(), context])
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]
        os.environ.update(
            AWS_ENDPOINT_URL=_running[0].url,
            AWS_ACCESS_KEY_ID="dummy",
            AWS_SECRET_ACCESS_KEY="dummy-secret",
            AWS_DEFAULT_REGION="us-east-1",
            AWS_EC2_METADATA_DISABLED="true",
            AWS_CONFIG_FILE=os.devnull,
            AWS_SHARED_CREDENTIALS_FILE=os.devnull,
            NO_PROXY="127.0.0.1",
            no_proxy="127.0.0.1",
        )
    return _running[0]


@pytest.fixture(scope="session")
def s3_server():
    return start_s3()


@pytest.fixture
def bucket(s3_server):
    s3_server.reset()
    yield Bucket(s3_server)
    s3_server.reset()
