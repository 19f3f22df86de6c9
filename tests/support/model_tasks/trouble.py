import os
import signal
import sys
import time

from curator.errors import CuratorError


def echo(progress, **values):
    print("A library chatters.")
    return values | {"pid": os.getpid()}


def refuse(progress):
    raise CuratorError("Not this one.")


def exhaust(progress):
    return {"data": bytearray(1 << 60)}


def get_killed(progress):
    os.kill(os.getpid(), signal.SIGKILL)


def give_up(progress):
    print("libcuda is missing", file=sys.stderr, flush=True)
    os._exit(3)


def linger(progress):
    progress.update(0.5)
    time.sleep(600)
