"""WSGI applications that stand in for a web server and for Google Cloud Storage."""

import itertools
import json
import re
from urllib.parse import quote

from werkzeug import Request, Response
from werkzeug.utils import send_file


def website(root, ranges=True, password=None):
    """Serves a folder, with a page of links for each folder in it."""

    @Request.application
    def application(request):
        path = root / request.path.lstrip("/")
        if password and getattr(request.authorization, "password", request.args.get("sig")) != password:
            return Response(status=403)
        if path.is_file():
            return send_file(path, request.environ, conditional=ranges)
        if not path.is_dir():
            return Response(status=404)
        if not request.path.endswith("/"):
            return Response(status=301, headers={"Location": f"{quote(request.path)}/"})
        links = (f'<a href="{quote(child.name)}">' for child in sorted(path.iterdir()))
        return Response('<a href="../">' + "".join(links), mimetype="text/html")

    return application


class CloudStorage:
    """As much of the JSON API as gcsfs uses for small objects. A page of a listing has two items."""

    def __init__(self):
        self.objects = {}
        self.metadata = {}
        """What is said of every object besides its size and generation."""
        self.payers = set()
        self._generations = itertools.count(1)

    def put(self, name, data):
        self.objects[name] = str(next(self._generations)), data

    @Request.application
    def __call__(self, request):
        verb, objects, name = re.fullmatch(r"/(\w+/)?storage/v1/b/[^/]+(/o/?)?(.*)", request.path).groups()
        self.payers.add(request.args.get("userProject"))
        if not objects:
            return _json({"kind": "storage#bucket", "name": request.path.rpartition("/")[2]})
        if verb == "upload/":
            boundary = b"\n--" + request.mimetype_params["boundary"].encode()
            facts, data = (part.partition(b"\n\n")[2] for part in request.data.split(boundary)[:2])
            self.put(name := json.loads(facts)["name"], data)
        if not name:
            return _json(self._page(request.args.get("prefix", ""), int(request.args.get("pageToken", 0))))
        generation, data = self.objects.get(name, (None, b""))
        if generation is None or request.args.get("generation", generation) != generation:
            return _json({"error": {"code": 404, "message": "No such object"}}, 404)
        if request.method == "DELETE":
            del self.objects[name]
            return Response(status=204)
        if verb == "download/":
            return Response(data).make_conditional(request, accept_ranges=True, complete_length=len(data))
        return _json(self._facts(name))

    def _page(self, prefix, start):
        names = sorted({prefix + "".join(n[len(prefix) :].partition("/")[:2]) for n in self._under(prefix)})
        page = names[start : start + 2]
        return {
            "kind": "storage#objects",
            "items": [self._facts(name) for name in page if name in self.objects],
            "prefixes": [name for name in page if name not in self.objects],
            **({"nextPageToken": str(start + 2)} if names[start + 2 :] else {}),
        }

    def _under(self, prefix):
        return [name for name in self.objects if name.startswith(prefix)]

    def _facts(self, name):
        generation, data = self.objects[name]
        facts = {"kind": "storage#object", "name": name, "size": str(len(data)), "generation": generation}
        return facts | self.metadata


def _json(value, status=200):
    return Response(json.dumps(value), status, mimetype="application/json")
