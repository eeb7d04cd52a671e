"""Serves moto's DynamoDB, its streams and CloudFormation on a free loopback port, which it prints, until standard input closes."""

import functools
import logging
import os
import sys
import threading

from moto.dynamodb import responses
from moto.server import create_backend_app
from werkzeug.serving import make_server


def leave_with_parent():
    sys.stdin.read()
    os._exit(0)


service = functools.cache(create_backend_app)


def app(environ, start_response):
    # DynamoDB and its streams name themselves in a header, as in DynamoDB_20120810.GetItem.
    target = environ.get("HTTP_X_AMZ_TARGET", "").partition("_")[0]
    name = {"DynamoDB": "dynamodb", "DynamoDBStreams": "dynamodbstreams"}.get(target, "cloudformation")
    return service(name)(environ, start_response)


service("dynamodb")
# DynamoDB has read 100 items in a transaction since 2022, and moto still stops at 25.
responses.TRANSACTION_MAX_ITEMS = 100
threading.Thread(target=leave_with_parent, daemon=True).start()
logging.getLogger("werkzeug").setLevel(logging.ERROR)
# One thread, because moto undoes a transaction by restoring the whole table,
# which would erase the writes made meanwhile.
server = make_server("127.0.0.1", 0, app, threaded=False)
print(server.port, flush=True)
server.serve_forever()
