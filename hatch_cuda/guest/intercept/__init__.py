"""Send a program's calls of torch.utils.cpp_extension to hatch-cuda, for `run` and `activate()`.

1. `startup/` waits until the program imports torch.utils.cpp_extension.
2. `patch` replaces its functions, and `build_ext` its command for setuptools. They turn each
   request for a binary into a `Call`.
3. `client` looks the call up in `store`. On a miss it starts the tool's `commands/run/worker.py`.
4. `importing` loads the binary.

`shims/` holds the scripts behind the `nvcc`, `g++` and `ninja` that the program finds on PATH.
`backend`, `toolkit` and `released_wheel` serve builds that pip, uv or a setup.py starts.

On Windows, `msvc` takes the place of steps 2 to 4.
"""
