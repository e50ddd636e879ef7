"""A server on loopback that stands in for the hosts that `crossstudy fetch` downloads from."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NCBI_FILES = "/ftp.ncbi.nlm.nih.gov"
GEO_PAGES = "/www.ncbi.nlm.nih.gov/geo"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers.get(self.path, 404)
        if isinstance(answer, list):
            answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if isinstance(answer, int):
            self.send_error(answer)
            return
        if isinstance(answer, dict):
            headers = dict(answer)
            self.send_response(headers.pop("status", 200))
            content = headers.pop("content", b"")
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
            return
        content, length = answer if isinstance(answer, tuple) else (answer, len(answer))
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """`answers` maps a path to bytes, a status, (bytes, the length claimed), or a list of these.

    A dict has headers, and may have a `status` and a `content`.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answers, server.asked = {}, []
        server.environment = {
            "CROSSSTUDY_MIRROR": f"http://127.0.0.1:{server.server_port}",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
