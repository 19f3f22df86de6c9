"""What the HDF5 library's process runs. No other code imports h5py."""

import os

os.environ["HDF5_PLUGIN_PRELOAD"] = "::"  # A file must not make the library load a filter's code.
os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"  # A trainer may have the file open.
