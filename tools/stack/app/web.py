"""Counts POSTs in PostgreSQL and in Redis. It does not start unless both answer."""

import os
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer


def ask(*command):
    return subprocess.check_output(command, text=True).strip()


def sql(statement):
    return ask("psql", "-Atc", statement)


def redis(*words):
    return ask("redis-cli", "-p", os.environ["REDIS_PORT"], *words)


def page():
    rows = sql("select count(*) from visits")
    return f"{os.environ['GREETING']} db={rows} cache={redis('get', 'visits') or 0}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = page().encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        sql("insert into visits values (now())")
        redis("incr", "visits")
        self.do_GET()


print(page())
HTTPServer(("127.0.0.1", int(os.environ["WEB_PORT"])), Handler).serve_forever()
