package:
  name: hatch-cuda-kernels
  version: "0.2.0"

source:
  path: ../..
  filter: [kernels/**, LICENSE, NOTICE]

build:
  string: cuda${{ cuda_compiler_version | version_to_buildstring }}_h${{ hash }}_0
  python:
    version_independent: true # declared operators use no Python C API
  dynamic_linking:
    missing_dso_allowlist: [lib/libc10.so, lib/libtorch_*.so] # they come with pytorch
  script:
    env:
      HATCH_CUDA_TOOLCHAIN: system # the compilers below, and no download
      HATCH_CUDA_OFFLINE: "1"
      HATCH_CUDA_BUILD: require
      TORCH_CUDA_ARCH_LIST: ${{ env.get("TORCH_CUDA_ARCH_LIST", default="") }}
      MAX_JOBS: ${{ env.get("MAX_JOBS", default="") }}
    content: |
      export HATCH_CUDA_CACHE="$SRC_DIR/cache"
      python -m pip install --verbose --no-deps --no-build-isolation ./kernels

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ compiler("cuda") }}
    - ${{ stdlib("c") }}
  host:
    - python
    - pip
    - hatch-cuda
    - pytorch >=2.10 cuda*
    - cuda-version ${{ cuda_compiler_version }}.*
  run:
    - python >=3.10
    - pytorch >=2.10
  ignore_run_exports:
    # The binaries use torch's stable ABI and hold their CUDA runtime, so they fit any later pytorch.
    by_name: [pytorch, libtorch, cuda-version]

tests:
  - script:
      interpreter: python
      content: |
        import torch
        from hatch_cuda_kernels import bias_act

        y = bias_act(torch.tensor([[-3.0, 1.0]]), torch.ones(2), act="relu", gain=1)
        assert y.tolist() == [[0, 2]], y

about:
  summary: Fast CUDA operators for StyleGAN2/3, DirectVoxGO and neighbourhood attention
  # The binaries hold NVIDIA's CUDA runtime.
  license: Apache-2.0 AND LicenseRef-NVIDIA-End-User-License-Agreement
  license_file: [LICENSE, NOTICE]
