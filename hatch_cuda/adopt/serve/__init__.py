"""Serve torch.utils.cpp_extension from the pipeline, for `hatch-cuda run` and `activate()`.

    launch -> startup/ -> patch -> client -> store, else builder -> importing

Everything from `startup/` on runs inside the user's program, whose Python need not have
hatch-cuda or its dependencies, and so imports only the standard library and torch. `builder` and
`tools` are programs of their own, which run in hatch-cuda's Python.
"""
