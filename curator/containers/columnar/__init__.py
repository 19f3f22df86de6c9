"""Tables in Parquet and Arrow files, as Hugging Face `datasets` and other writers make them.

`parquet` and `arrow` define the two formats. They import pyarrow only once a file has shown its magic number.
"""
