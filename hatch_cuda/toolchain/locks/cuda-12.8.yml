# Made by conda-lock, through scripts/update_locks.py. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 805c312aac3d890af8c6275d55d5ea17230bc324777b280a53dadae03b6b61b4
  channels:
  - url: conda-forge
    used_env_vars: []
  platforms:
  - linux-64
  sources:
  - environment.yml
package:
- name: _openmp_mutex
  version: '4.5'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgomp: '>=7.5.0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/_openmp_mutex-4.5-20_gnu.conda
  hash:
    md5: a9f577daf3de00bca7c3c76c0ecbd1de
    sha256: 1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9
  category: main
  optional: false
- name: binutils_impl_linux-64
  version: 2.46.1
  manager: conda
  platform: linux-64
  dependencies:
    ld_impl_linux-64: 2.46.1
    sysroot_linux-64: ''
    zstd: '>=1.5.7,<1.6.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/binutils_impl_linux-64-2.46.1-default_hfdba357_103.conda
  hash:
    md5: e86f9dc615d7533c5be8b15b3a1dee8d
    sha256: 98f9ddc6dc5d56a824b7eaea5bab6ad4bb47642288fc70d6b1b4024ac39d5595
  category: main
  optional: false
- name: ccache
  version: '4.14'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=15'
    libhiredis: '>=1.3.0,<1.4.0a0'
    libstdcxx: '>=15'
    xxhash: '>=0.8.3,<0.8.4.0a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/ccache-4.14-h420ae53_0.conda
  hash:
    md5: 4a06ca30c8f0c68207c1ab0f25efef03
    sha256: adace394e3f21541d1740b64f8f683cb6f6b9693fe419f49d4460a076090675d
  category: main
  optional: false
- name: cuda-cccl_linux-64
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cccl_linux-64-12.8.90-ha770c72_1.conda
  hash:
    md5: cebd15fd844ae8d2b961905c70ab5b62
    sha256: 43b572b5d0c912b5be6c581846443ce24dfb7b6f6013365808cd88d11b8d4391
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-crt-dev_linux-64-12.8.93-ha770c72_3.conda
  hash:
    md5: 21a6a73bb90807d78cd0c5f07e3715b9
    sha256: cc09a43373a0e0677051fc6821d797b89ed9d96119d95e342e94f704fc9a5338
  category: main
  optional: false
- name: cuda-crt-tools
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-crt-tools-12.8.93-ha770c72_3.conda
  hash:
    md5: 3f8d05bb84dbe78ce1b94f85ce74e691
    sha256: 8d17500d74992372e3d4929c056ca16a89026ec6b9c9147fcc3c67c54d3a8cac
  category: main
  optional: false
- name: cuda-cudart
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 12.8.90
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-12.8.90-h5888daf_1.conda
  hash:
    md5: 46e0a8ffe985a3aa2652446fc40c7fe9
    sha256: 294b789d6bce9944fc5987c86dc1cdcdbc4eb965f559b81749dbf03b43e6c135
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 12.8.90
    cuda-cudart-dev_linux-64: 12.8.90
    cuda-cudart-static: 12.8.90
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-dev-12.8.90-h5888daf_1.conda
  hash:
    md5: f2d36f5c109827225b7dba169f7fae76
    sha256: a25c9ff8aac4aebac31885ff9e00fd196a0695f13f435de1d8dbc2ec8d438043
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-dev_linux-64-12.8.90-h3f2d84a_1.conda
  hash:
    md5: 097bef67ba07eba0180cc6f979b3fd41
    sha256: 04284c4e1f1bbc0625c24a806a4c2680de7b8b079d81cd7fe4f7bc1e1e1ddf66
  category: main
  optional: false
- name: cuda-cudart-static
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 12.8.90
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-static-12.8.90-h5888daf_1.conda
  hash:
    md5: adee0dd8c67b8977df0e0c9cceb12f9c
    sha256: ed45add3d27d5dd2c5706a7d78eff00ee862327f6c026373861d8089286d3375
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-static_linux-64-12.8.90-h3f2d84a_1.conda
  hash:
    md5: 7209c9a9ee3e0e7c50fb76fa166f4292
    sha256: 517dfb4b562c9dbdd3f05c35af7f0d0eaa40d204d4a1a373c674e93ed130227d
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart_linux-64-12.8.90-h3f2d84a_1.conda
  hash:
    md5: 7bfc39f6fd3cfba6ef5fe8db0bc0e94f
    sha256: b8b307d03eb16aa111d244004ac48d1e0d0592ade846566bb392f75c54b6828f
  category: main
  optional: false
- name: cuda-driver-dev
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-driver-dev-12.8.90-h5888daf_1.conda
  hash:
    md5: 14ff03a093a9326b24a80649502672df
    sha256: d0e1932d2a0b2308f1d522103031d5a2bd2f44ff6e164011a337a7ce20e5b758
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-driver-dev_linux-64-12.8.90-h3f2d84a_1.conda
  hash:
    md5: 7ddc5be86428f211f06ccce23c712503
    sha256: d5f86e98c79149e6ef8a5a0062a6757a1d17966af26c653ff11e8295ba27f76b
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 12.8.93
    cuda-nvvm-dev_linux-64: 12.8.93
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=6'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvcc-dev_linux-64-12.8.93-he91c749_3.conda
  hash:
    md5: 6a0303279ec665b316449afb3e1e2096
    sha256: 47bf6a1b54a06f1888ad81a0f0527ca778fa5c945e50ec687d7a452d5f56e2a3
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart: '>=12.8.90,<13.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 12.8.93
    cuda-nvcc-tools: 12.8.93
    cuda-nvvm-impl: 12.8.93
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-impl-12.8.93-h85509e4_3.conda
  hash:
    md5: 1ee91cd614461de074fbdf1696486470
    sha256: 7013b68277642b5a38f4a46c5c47d160d91461e13cc766219010d3be5b4f516e
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 12.8.93
    cuda-nvvm-tools: 12.8.93
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-tools-12.8.93-he02047a_3.conda
  hash:
    md5: 6edaf1ed7e0447ba8dbee643fe991832
    sha256: 0de99bd6972c805b5aeebcc7d1a9ffa1855accbe823daf3f6e12b27b14e6efca
  category: main
  optional: false
- name: cuda-nvrtc
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-12.8.93-h5888daf_1.conda
  hash:
    md5: 7c5ae09d55b1b2b390772755fe5b4c13
    sha256: 38edf4f501ccbb996cc9f0797fcf404c12d4aeef974308cf8b997b470409c171
  category: main
  optional: false
- name: cuda-nvrtc-dev
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: 12.8.93
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-dev-12.8.93-h5888daf_1.conda
  hash:
    md5: 65bdeed95789478064d3d933ac21a1f5
    sha256: 422e52d830f9f6b5fbb6b7c7b7b190a133cc1fb5ca8531cca370a8001dbb7eca
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvvm-dev_linux-64-12.8.93-ha770c72_3.conda
  hash:
    md5: c37acb85903a13a9cec10a4e7142b893
    sha256: 24c6d5931c98f1b2b780a982bc366553bc2077b95f8e96ad5b7cc89dfe905e8f
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-impl-12.8.93-he02047a_3.conda
  hash:
    md5: 53f3160d917aa94e2715f25539536b1e
    sha256: 84f57701cb23d07b4da310cf37d389ce255748e3d3246ef0eac3014e05195a3e
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 12.8.93
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-tools-12.8.93-he02047a_3.conda
  hash:
    md5: 7a11cf7b5686e55ecb042dcede921592
    sha256: 11ea6ad293b37d6cf0847ee337cc27c2939befb9b0275b54353083a2a3d44a56
  category: main
  optional: false
- name: cuda-profiler-api
  version: 12.8.90
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart-dev: ''
    cuda-version: '>=12.8,<12.9.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-profiler-api-12.8.90-h7938cbb_1.conda
  hash:
    md5: d89511b2a329ce16fb8401d2109b0e61
    sha256: b0c53d54a1c072b7fde87fdf6913477122b87d25a5b45da5d707c1dcbf742d64
  category: main
  optional: false
- name: cuda-version
  version: '12.8'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-version-12.8-h5d125a7_3.conda
  hash:
    md5: 794eaca58880616a508dd6f6eb389266
    sha256: 6f93ceb66267e69728d83cf98673221f6b1f95a3514b3a97777cfd0ef8e24f3f
  category: main
  optional: false
- name: gcc_impl_linux-64
  version: 11.4.0
  manager: conda
  platform: linux-64
  dependencies:
    binutils_impl_linux-64: '>=2.40'
    libgcc-devel_linux-64: 11.4.0
    libgcc-ng: '>=11.4.0'
    libgomp: '>=11.4.0'
    libsanitizer: 11.4.0
    libstdcxx-ng: '>=11.4.0'
    sysroot_linux-64: ''
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/gcc_impl_linux-64-11.4.0-h00c12a0_13.conda
  hash:
    md5: 84a8282b1e54ec4db2855069a917680d
    sha256: 92d19dcacde45abe3011d559d34db72f5d038ad2e78b5d6ea54ff3819a26f244
  category: main
  optional: false
- name: gxx_impl_linux-64
  version: 11.4.0
  manager: conda
  platform: linux-64
  dependencies:
    gcc_impl_linux-64: 11.4.0
    libstdcxx-devel_linux-64: 11.4.0
    sysroot_linux-64: ''
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/gxx_impl_linux-64-11.4.0-h634f3ee_13.conda
  hash:
    md5: aa66d62e50aba20923e0c0121145fcbf
    sha256: ba6cd472e28268a6de1d4af74bafd9034789c132b15c38e727900fe6b85ebdb7
  category: main
  optional: false
- name: kernel-headers_linux-64
  version: 4.18.0
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/kernel-headers_linux-64-4.18.0-he073ed8_9.conda
  hash:
    md5: 86d9cba083cd041bfbf242a01a7a1999
    sha256: 41557eeadf641de6aeae49486cef30d02a6912d8da98585d687894afd65b356a
  category: main
  optional: false
- name: ld_impl_linux-64
  version: 2.46.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    zstd: '>=1.5.7,<1.6.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/ld_impl_linux-64-2.46.1-default_hbd61a6d_103.conda
  hash:
    md5: 2362c70e7e79827c32db35547d9c179b
    sha256: 901649b1edbe841fd4ee7e2d491a05184ed540eb01cdae506872f344babc1d28
  category: main
  optional: false
- name: libcublas
  version: 12.8.4.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-nvrtc: ''
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-12.8.4.1-h9ab20c4_1.conda
  hash:
    md5: 3ba4fd8bef181c020173d29ac67cae68
    sha256: 3d3f7344db000feced2f9154cf0b3f3d245a1d317a1981e43b8b15f7baaaf6f1
  category: main
  optional: false
- name: libcublas-dev
  version: 12.8.4.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-crt-dev_linux-64: ''
    cuda-cudart-dev_linux-64: ''
    cuda-version: '>=12.8,<12.9.0a0'
    libcublas: 12.8.4.1
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-dev-12.8.4.1-h9ab20c4_1.conda
  hash:
    md5: c5b1e0d5260f8cc43af6f5fc16f9424c
    sha256: bb745bef93a2a575ba127f7ca892febbf0e99e20b18bdf8e209351c4fe885d65
  category: main
  optional: false
- name: libcufft
  version: 11.3.3.83
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-11.3.3.83-h5888daf_1.conda
  hash:
    md5: d0d12b6842be47267e3214e7ab2b1b02
    sha256: 1a38727a9666b7020ad844fd5074693b2c378d0161f58401d9f8488bdeb920a1
  category: main
  optional: false
- name: libcufft-dev
  version: 11.3.3.83
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libcufft: 11.3.3.83
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-dev-11.3.3.83-h5888daf_1.conda
  hash:
    md5: f2ac0669e1dd52dc5539119dd94e0458
    sha256: 4b81551bc99d99aebd005f084d018d5b425b8a4475dcbab5d1a5e049ddfd2c39
  category: main
  optional: false
- name: libcurand
  version: 10.3.9.90
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-10.3.9.90-h9ab20c4_1.conda
  hash:
    md5: 06061f033297d93999b89d3c067f5f1c
    sha256: 379b2fd280bc4f4da999ab6560f56d4d3c02485089fb5f50b8933731a3eb5078
  category: main
  optional: false
- name: libcurand-dev
  version: 10.3.9.90
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libcurand: 10.3.9.90
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-dev-10.3.9.90-h9ab20c4_1.conda
  hash:
    md5: 0fb97b378c464031ae1a720cdb6feddf
    sha256: 430e6de4038e4769e6eee6b18cfda02b40c9abebca917a9bbd874d4ffa57001e
  category: main
  optional: false
- name: libcusolver
  version: 11.7.3.90
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libcublas: '>=12.8.4.1,<12.9.0a0'
    libcusparse: '>=12.5.8.93,<12.6.0a0'
    libgcc: '>=13'
    libnvjitlink: '>=12.8.93,<13.0.0a0'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-11.7.3.90-h9ab20c4_1.conda
  hash:
    md5: 2d58a7eb9150525ea89195cf1bcfbc4c
    sha256: 868ba1b0b0ae15f7621ee960a459a74b9a17b69ba629c510a11bb37480e7b6df
  category: main
  optional: false
- name: libcusolver-dev
  version: 11.7.3.90
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libcusolver: 11.7.3.90
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-dev-11.7.3.90-h9ab20c4_1.conda
  hash:
    md5: bc20435174e018b95646eac41780922f
    sha256: 8cb85c63acd31ede63b30be3012eac4c2ec6112ce51edcbeea262bd5279a5369
  category: main
  optional: false
- name: libcusparse
  version: 12.5.8.93
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libgcc: '>=13'
    libnvjitlink: '>=12.8.93,<13.0.0a0'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-12.5.8.93-h5888daf_1.conda
  hash:
    md5: 2ba14c21959411d913a0e74f58d52e08
    sha256: c97c95beedc098c5a9ec9250ac6eaf1a7db4c8475de0e4f42997df973133a7e3
  category: main
  optional: false
- name: libcusparse-dev
  version: 12.5.8.93
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.8,<12.9.0a0'
    libcusparse: 12.5.8.93
    libgcc: '>=13'
    libnvjitlink: '>=12.8.93,<13.0.0a0'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-dev-12.5.8.93-h5888daf_1.conda
  hash:
    md5: 2d86d0c78cefae3e5286b3aeec8ec39b
    sha256: 5cb875fa5ae065754fccde4b8fd3b7fc87158d6b84914866ea62d5606cddacfb
  category: main
  optional: false
- name: libgcc
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    _openmp_mutex: '>=4.5'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libgcc-16.2.0-ha9f2e26_7.conda
  hash:
    md5: 735629b400b70eeab21a2ba8f5b1c2ce
    sha256: e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea
  category: main
  optional: false
- name: libgcc-devel_linux-64
  version: 11.4.0
  manager: conda
  platform: linux-64
  dependencies:
    __unix: ''
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/libgcc-devel_linux-64-11.4.0-h8f596e0_113.conda
  hash:
    md5: 8e1973bcc2b9405e80ed0cad1b9bd607
    sha256: 45fe07880c918baf144377abfdaf0d409617ceb1758f28e022e83615b9f67863
  category: main
  optional: false
- name: libgcc-ng
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    libgcc: 16.2.0
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libgcc-ng-16.2.0-h69a702a_7.conda
  hash:
    md5: 2005515ac9340f816fb2ac7e83afe553
    sha256: 03b54d7008de080a17cc2174b0e4acd6d06e1c981b2eb19846f46d8f59966034
  category: main
  optional: false
- name: libgomp
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libgomp-16.2.0-he0feb66_7.conda
  hash:
    md5: d904c7ddd95e026254b4b80808ee9e12
    sha256: 92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758
  category: main
  optional: false
- name: libhiredis
  version: 1.3.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libhiredis-1.3.0-h5888daf_1.conda
  hash:
    md5: aa342fcf3bc583660dbfdb2eae6be48e
    sha256: 5638e321719590b00826d218431d5028d1a22a76f281532ce621d9a40d5e0f42
  category: main
  optional: false
- name: libnvjitlink
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12,<12.10.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libnvjitlink-12.9.86-hecca717_2.conda
  hash:
    md5: 3461b0f2d5cbb7973d361f9e85241d98
    sha256: 3b1c851f4fc42d347ce1c1606bdd195343a47f121e0fceb7a1f1e5aa1d497da9
  category: main
  optional: false
- name: libsanitizer
  version: 11.4.0
  manager: conda
  platform: linux-64
  dependencies:
    libgcc-ng: '>=11.4.0'
    libstdcxx-ng: '>=11.4.0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libsanitizer-11.4.0-h5763a12_13.conda
  hash:
    md5: 2c5415ef0640355a2154ebdd8494dc05
    sha256: c565078a650e3bab45b63d43c34cea10b1169560547d032a04297560849c362e
  category: main
  optional: false
- name: libstdcxx
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: 16.2.0
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libstdcxx-16.2.0-h934c35e_7.conda
  hash:
    md5: 9b6707e0caca917fa6ea9ee473f37a5d
    sha256: fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
  category: main
  optional: false
- name: libstdcxx-devel_linux-64
  version: 11.4.0
  manager: conda
  platform: linux-64
  dependencies:
    __unix: ''
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/libstdcxx-devel_linux-64-11.4.0-h8f596e0_113.conda
  hash:
    md5: 511cb3d827a35d3030d42679d286a7cd
    sha256: 3bb19ec8f159db05b94e15905eeb7e9be6400567a210213480cd33cb59afb69a
  category: main
  optional: false
- name: libstdcxx-ng
  version: 16.2.0
  manager: conda
  platform: linux-64
  dependencies:
    libstdcxx: 16.2.0
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libstdcxx-ng-16.2.0-hdf11a46_7.conda
  hash:
    md5: 25a23bde5e26d548374f3e02b4669670
    sha256: 337f481db36cc357884f05f404ccd1b3a7e0fc1ee48ec5c884e4281d213bc863
  category: main
  optional: false
- name: libzlib
  version: 1.3.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libzlib-1.3.2-h25fd6f3_3.conda
  hash:
    md5: 0de0122d9570a8ab637c6b73db268389
    sha256: eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
  category: main
  optional: false
- name: sysroot_linux-64
  version: '2.28'
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28'
    kernel-headers_linux-64: 4.18.0
    tzdata: ''
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/sysroot_linux-64-2.28-h4ee821c_9.conda
  hash:
    md5: 13dc3adbc692664cd3beabd216434749
    sha256: c47299fe37aebb0fcf674b3be588e67e4afb86225be4b0d452c7eb75c086b851
  category: main
  optional: false
- name: tzdata
  version: 2026c
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/tzdata-2026c-h151e31d_0.conda
  hash:
    md5: fcb489df604d100968b737f2cb6076c6
    sha256: b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
  category: main
  optional: false
- name: xxhash
  version: 0.8.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libgcc: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/xxhash-0.8.3-hec8ed23_1.conda
  hash:
    md5: 72ab4ea51529ec63ff010ae9fb62b02f
    sha256: 540cf88e742b381244cbfdd2918cd5ed7523c1b0cc2945f3bb63620095c10e50
  category: main
  optional: false
- name: zstd
  version: 1.5.7
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    libzlib: '>=1.3.2,<2.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/zstd-1.5.7-hb78ec9c_7.conda
  hash:
    md5: aa459086047c0e5e27023ab19f8cb86a
    sha256: 47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60
  category: main
  optional: false
