# Made by conda-lock, through scripts/update_locks.py. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 717ba6903ff6804f1e14a5d129ba111d2028bef2104980b73564e9925669b19a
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
  version: 12.9.27
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cccl_linux-64-12.9.27-ha770c72_0.conda
  hash:
    md5: 87ff6381e33b76e5b9b179a2cdd005ec
    sha256: 2ee3b9564ca326226e5cda41d11b251482df8e7c757e333d28ec75213c75d126
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-crt-dev_linux-64-12.9.86-ha770c72_2.conda
  hash:
    md5: 79d280de61e18010df5997daea4743df
    sha256: e6257534c4b4b6b8a1192f84191c34906ab9968c92680fa09f639e7846a87304
  category: main
  optional: false
- name: cuda-crt-tools
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-crt-tools-12.9.86-ha770c72_2.conda
  hash:
    md5: 503a94e20d2690d534d676a764a1852c
    sha256: 2da9964591af14ba11b2379bed01d56e7185260ee0998d1a939add7fb752db45
  category: main
  optional: false
- name: cuda-cudart
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 12.9.79
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-12.9.79-h5888daf_0.conda
  hash:
    md5: cb15315d19b58bd9cd424084e58ad081
    sha256: 57d1294ecfaf9dc8cdb5fc4be3e63ebc7614538bddb5de53cfd9b1b7de43aed5
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 12.9.79
    cuda-cudart-dev_linux-64: 12.9.79
    cuda-cudart-static: 12.9.79
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-dev-12.9.79-h5888daf_0.conda
  hash:
    md5: ba38a7c3b4c14625de45784b773f0c71
    sha256: 04d8235cb3cb3510c0492c3515a9d1a6053b50ef39be42b60cafb05044b5f4c6
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-dev_linux-64-12.9.79-h3f2d84a_0.conda
  hash:
    md5: 86e40eb67d83f1a58bdafdd44e5a77c6
    sha256: ffe86ed0144315b276f18020d836c8ef05bf971054cf7c3eb167af92494080d5
  category: main
  optional: false
- name: cuda-cudart-static
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 12.9.79
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-static-12.9.79-h5888daf_0.conda
  hash:
    md5: d3c4ac48f4967f09dd910d9c15d40c81
    sha256: 6261e1d9af80e1ec308e3e5e2ff825d189ef922d24093beaf6efca12e67ce060
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-static_linux-64-12.9.79-h3f2d84a_0.conda
  hash:
    md5: b87bf315d81218dd63eb46cc1eaef775
    sha256: d435f8a19b59b52ce460ee3a6bfd877288a0d1d645119a6ba60f1c3627dc5032
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart_linux-64-12.9.79-h3f2d84a_0.conda
  hash:
    md5: 64508631775fbbf9eca83c84b1df0cae
    sha256: 6cde0ace2b995b49d0db2eefb7bc30bf00ffc06bb98ef7113632dec8f8907475
  category: main
  optional: false
- name: cuda-driver-dev
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-driver-dev-12.9.79-h5888daf_0.conda
  hash:
    md5: 5ad47d2005474ac032502e61cc5ae034
    sha256: 1aed57d1c2473f989c06a1aee16c7b017875ddf0dc58149192aee47632aab6d4
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-driver-dev_linux-64-12.9.79-h3f2d84a_0.conda
  hash:
    md5: d411828daa36ac84eab210ba3bbe5a64
    sha256: a15574d966e73135a79d5e6570c87e13accdb44bd432449b5deea71644ad442c
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 12.9.86
    cuda-nvvm-dev_linux-64: 12.9.86
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=6'
    libnvptxcompiler-dev_linux-64: 12.9.86
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvcc-dev_linux-64-12.9.86-he91c749_2.conda
  hash:
    md5: 19d4e090217f0ea89d30bedb7461c048
    sha256: a1672a34439a72869de9e011e935d41b62fc8dfb1a2700e85ed8a7a129b79981
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart: '>=12.9.79,<13.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 12.9.86
    cuda-nvcc-tools: 12.9.86
    cuda-nvvm-impl: 12.9.86
    cuda-version: '>=12.9,<12.10.0a0'
    libnvptxcompiler-dev: 12.9.86
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-impl-12.9.86-h85509e4_2.conda
  hash:
    md5: 67458d2685e7503933efa550f3ee40f3
    sha256: 961cf20d411b7685cd744e6c6ed35efea547d095c62151d6f3053d9931bb994d
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 12.9.86
    cuda-nvvm-tools: 12.9.86
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-tools-12.9.86-he02047a_2.conda
  hash:
    md5: dc256c9864c2e8e9c817fbca1c84a4bc
    sha256: 0e849be7b5e4832ca218ec2c48a9ba3a15a984f629e2e54f38a53f4f57220341
  category: main
  optional: false
- name: cuda-nvrtc
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-12.9.86-hecca717_1.conda
  hash:
    md5: 53f0062e2243b26e43ddac0b5267c6a3
    sha256: 68f81268c25befa9b70dc49af469ab0eb131960e3700b9a4edb46a32da343a28
  category: main
  optional: false
- name: cuda-nvrtc-dev
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: 12.9.86
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-dev-12.9.86-hecca717_1.conda
  hash:
    md5: 0d28090f4e63410e20397c7975612837
    sha256: ae620051c16eabf7720a47c5115634d64f7703d32124555ad0afccfd4b8d7cf4
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvvm-dev_linux-64-12.9.86-ha770c72_2.conda
  hash:
    md5: 7b386291414c7eea113d25ac28a33772
    sha256: 522722dcaffd133e0c7500c69dc70e21ac34d6762dcbaabfe847439f944028f0
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-impl-12.9.86-h4bc722e_2.conda
  hash:
    md5: 82125dd3c0c4aa009faa00e2829b93d8
    sha256: f4d34556174e4faa9d374ba2244707082870e1bbc1bb441ad3d9d2cea37da6af
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-tools-12.9.86-h4bc722e_2.conda
  hash:
    md5: f9af26e4079adcd72688a8e8dbecb229
    sha256: 45f5e881ed0d973132a5475a0b5c066db6e748ef3a831a14dba8374b252e0067
  category: main
  optional: false
- name: cuda-profiler-api
  version: 12.9.79
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart-dev: ''
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-profiler-api-12.9.79-h7938cbb_1.conda
  hash:
    md5: 90d09865fb37d11d510444e34ebe6a09
    sha256: 4f679dfbf2bf2d17abb507f31b0176c0e3572337b5005b9e36179948a53988ac
  category: main
  optional: false
- name: cuda-version
  version: '12.9'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-version-12.9-h4f385c5_3.conda
  hash:
    md5: b6d5d7f1c171cbd228ea06b556cfa859
    sha256: 5f5f428031933f117ff9f7fcc650e6ea1b3fef5936cf84aa24af79167513b656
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
  version: 12.9.2.10
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-nvrtc: ''
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-12.9.2.10-h676940d_0.conda
  hash:
    md5: 55dfb580a84aea59185586a306bf9605
    sha256: 16666002786d59dd7d62ddbeffe08c4118d882c986c6bf72443c7f983c24fb0a
  category: main
  optional: false
- name: libcublas-dev
  version: 12.9.2.10
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-crt-dev_linux-64: ''
    cuda-cudart-dev_linux-64: ''
    cuda-version: '>=12.9,<12.10.0a0'
    libcublas: 12.9.2.10
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-dev-12.9.2.10-h676940d_0.conda
  hash:
    md5: 7f35376e196eecc81ffe97f63b2b7e3a
    sha256: 3a68ef147c0a7fdd59286e49c4dd1a03be9ea6180b12ee5324ecd555c17419bb
  category: main
  optional: false
- name: libcufft
  version: 11.4.1.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-11.4.1.4-hecca717_1.conda
  hash:
    md5: 75ae571353ec92c8f34d4cf6ec6ba264
    sha256: 62d4214c182c89cfb02271a42eaac56a41f50bbbea3b0d795a8e33f167a39a4e
  category: main
  optional: false
- name: libcufft-dev
  version: 11.4.1.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libcufft: 11.4.1.4
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-dev-11.4.1.4-hecca717_1.conda
  hash:
    md5: a5da289982801cc89244633a4775f055
    sha256: 1cec99c995b321f4184075194bf0306584092e5ac4bdd39c48a22b56b0ab3cee
  category: main
  optional: false
- name: libcurand
  version: 10.3.10.19
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-10.3.10.19-h676940d_1.conda
  hash:
    md5: 2a91559a9345bedf09af8b7903deb6e6
    sha256: 3d40daf956b220cc367a6306ede1e259446fb844051bcfed87c46539cc1aaf03
  category: main
  optional: false
- name: libcurand-dev
  version: 10.3.10.19
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libcurand: 10.3.10.19
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-dev-10.3.10.19-h676940d_1.conda
  hash:
    md5: fc716aaff5af15b80ccbd28b3e67672c
    sha256: b506f93e7bea6d0e060f09f4bac6db3f57586084ac309db0d44b3756f5b0bc80
  category: main
  optional: false
- name: libcusolver
  version: 11.7.5.82
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libcublas: '>=12.9.1.4,<12.10.0a0'
    libcusparse: '>=12.5.10.65,<12.6.0a0'
    libgcc: '>=14'
    libnvjitlink: '>=12.9.86,<13.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-11.7.5.82-h676940d_2.conda
  hash:
    md5: bb6e31a0daa64ede76fe8d3fff01c06f
    sha256: 8691cf6b1585cf6251663029e00485da5a912f6ca0ff7e5c31a6d8d604b29253
  category: main
  optional: false
- name: libcusolver-dev
  version: 11.7.5.82
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libcusolver: 11.7.5.82
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-dev-11.7.5.82-h676940d_2.conda
  hash:
    md5: 0fe12e558abf507458bcec839e29778d
    sha256: f2a974af90ecf6e47c2780741b5351c5f21d20bf6b9fb4448966f07d23ad27b8
  category: main
  optional: false
- name: libcusparse
  version: 12.5.10.65
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libgcc: '>=14'
    libnvjitlink: '>=12.9.86,<13.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-12.5.10.65-hecca717_2.conda
  hash:
    md5: 890ebfaad48c887d3d82847ec9d6bc79
    sha256: 7b511549a22df408d36dadbeabdfd9c35b124d9d6f000b29ffcbe4b38b7faeb7
  category: main
  optional: false
- name: libcusparse-dev
  version: 12.5.10.65
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.9,<12.10.0a0'
    libcusparse: 12.5.10.65
    libgcc: '>=14'
    libnvjitlink: '>=12.9.86,<13.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-dev-12.5.10.65-hecca717_2.conda
  hash:
    md5: db94469fbd554c107acc3afd0af5d8ec
    sha256: c6d7ec3ccef6dce988c3acc93198973ec9ff5aa9ffe99e07dd953c2d3b409a3b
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
- name: libnvptxcompiler-dev
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
    libnvptxcompiler-dev_linux-64: 12.9.86
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libnvptxcompiler-dev-12.9.86-ha770c72_2.conda
  hash:
    md5: 3fd926c321c6dbf386aa14bd8b125bfb
    sha256: 1e7a7b34f8639a5feb75ba864127059e4d83edfe1a516547f0dbb9941e7b8f8b
  category: main
  optional: false
- name: libnvptxcompiler-dev_linux-64
  version: 12.9.86
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.9,<12.10.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/libnvptxcompiler-dev_linux-64-12.9.86-ha770c72_2.conda
  hash:
    md5: a66a909acf08924aced622903832a937
    sha256: 17952c32eac197a59c119fdf3fb6f08c6a29c225a80bae141ac904ad212b87dd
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
