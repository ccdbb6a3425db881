"""Serve a server under a path prefix, as Knox or an ingress does: gateway.py PORT PREFIX SERVER"""
import shutil
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

PORT, PREFIX, SERVER = sys.argv[1:]


class Gateway(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if not self.path.startswith(PREFIX):
            self.send_error(404)
            return
        with urlopen(SERVER + self.path[len(PREFIX):]) as answer:
            self.send_response_only(answer.status)
            self.end_headers()
            shutil.copyfileobj(answer, self.wfile)


HTTPServer(("127.0.0.1", int(PORT)), Gateway).serve_forever()
