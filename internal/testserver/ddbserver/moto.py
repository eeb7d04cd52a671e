"""Serves moto's DynamoDB on a free loopback port, which it prints, until standard input closes."""

import logging
import os
import sys
import threading

from moto.server import create_backend_app
from werkzeug.serving import make_server


def leave_with_parent():
    sys.stdin.read()
    os._exit(0)


threading.Thread(target=leave_with_parent, daemon=True).start()
logging.getLogger("werkzeug").setLevel(logging.ERROR)
# One thread, because moto undoes a transaction by restoring the whole table,
# which would erase the writes made meanwhile.
server = make_server("127.0.0.1", 0, create_backend_app("dynamodb"), threaded=False)
print(server.port, flush=True)
server.serve_forever()
