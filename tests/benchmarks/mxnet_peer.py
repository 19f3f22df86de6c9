"""python mxnet_peer.py FILE

Prints the wall and CPU seconds that MXNet takes to read every record's labels, at the best of three runs.
MXNet needs an old NumPy, so this runs in an environment of its own.
"""

import sys
import time

from mxnet import recordio


def read(path):
    start = time.perf_counter(), time.process_time()
    file = recordio.MXRecordIO(path, "r")
    labels = [recordio.unpack(payload)[0].label for payload in iter(file.read, None)]
    file.close()
    assert labels
    return time.perf_counter() - start[0], time.process_time() - start[1]


if __name__ == "__main__":
    print(*min(read(sys.argv[1]) for _ in range(3)))
