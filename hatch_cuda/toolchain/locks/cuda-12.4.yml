# Made by conda-lock, through scripts/update_locks.py. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: 7f544f8fd3a11705627a7ec195ebb957d339d6dd129d71ce1db8f0adbf6837c6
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
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cccl_linux-64-12.4.127-ha770c72_2.conda
  hash:
    md5: 357fbcd43f1296b02d6738a2295abc24
    sha256: b97bb30412c13bf0fd6211d75a35d69c882c482347962b1b55dcdbb959d13f1e
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 12.4.131
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-crt-dev_linux-64-12.4.131-ha770c72_1.conda
  hash:
    md5: 3254ce82dbdf6705a5fad380b18b557b
    sha256: bf7444effc218208dafafc8b4360636fc3bdf5a16c9745e328728ed0d1cb6b1d
  category: main
  optional: false
- name: cuda-crt-tools
  version: 12.4.131
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-crt-tools-12.4.131-ha770c72_1.conda
  hash:
    md5: fabf89c3025fd356c563396fd50672f9
    sha256: a9b025907701d8255322a0f99d8b6c74d1239290b9cf041cb41691aa5403d2d0
  category: main
  optional: false
- name: cuda-cudart
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 12.4.127
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-12.4.127-he02047a_2.conda
  hash:
    md5: a748faa52331983fc3adcc3b116fe0e4
    sha256: d8ad0be647dad6378119c110572bbf9f6b1e8c820393ed159d45f02588979c07
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 12.4.127
    cuda-cudart-dev_linux-64: 12.4.127
    cuda-cudart-static: 12.4.127
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-dev-12.4.127-he02047a_2.conda
  hash:
    md5: 423f77282766f0c8765f2f5cd9fd2c99
    sha256: bcc96ee95f9723d0cdacce9684e3dec83402b92ceb36c800e3571ff2d12704fc
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-dev_linux-64-12.4.127-h85509e4_2.conda
  hash:
    md5: 12039deb2a3f103f5756831702bf29fc
    sha256: 49075eec8fed540bee60a63c0152e62ec1d2e85be00856bd85dc2de7f50a5675
  category: main
  optional: false
- name: cuda-cudart-static
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 12.4.127
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-static-12.4.127-he02047a_2.conda
  hash:
    md5: d2036c33bb2600e50cfab344c0999690
    sha256: 7f1e60ef6c8e098a9c3381aa27bf30d482224b4ecb571bb07050fdf51a2e2631
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-static_linux-64-12.4.127-h85509e4_2.conda
  hash:
    md5: 0b0522d8685968f25370d5c36bb9fba3
    sha256: 87ad697c56aa4cbc6aa955f337caf440e20f0abd0056d516e17d85dd2afbeed9
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart_linux-64-12.4.127-h85509e4_2.conda
  hash:
    md5: 329163110a96514802e9e64d971edf43
    sha256: 1f1b3e0bf6b5e665860ecbdf509c1e02760c14d25e3f3893a712f90f7f8a5abc
  category: main
  optional: false
- name: cuda-driver-dev
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-driver-dev-12.4.127-he02047a_2.conda
  hash:
    md5: afaaf032c284c4334f7e13ec83c10304
    sha256: 817b2b911cf53430b9ebc6c5693b1a0dde7ca1eb3f962d8935d6883b1de41338
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-driver-dev_linux-64-12.4.127-h85509e4_2.conda
  hash:
    md5: c548df3089c8ad5d3ef8b93cdb8589a2
    sha256: 78f2e2c767ff3e71c6cb38eb5055fd72b7fc1cf58ab16113272b45306992c9ae
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 12.4.131
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 12.4.131
    cuda-nvvm-dev_linux-64: 12.4.131
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=6'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvcc-dev_linux-64-12.4.131-ha770c72_1.conda
  hash:
    md5: 611d2da1f676c45b797e3f7051253815
    sha256: c645daf86bf62b0197379b40630f3d6e32d41dda826dc743dc932bd33fca6ec4
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 12.4.131
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: '>=12.4.127,<13.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 12.4.131
    cuda-nvcc-tools: 12.4.131
    cuda-nvvm-impl: 12.4.131
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-impl-12.4.131-hd3aeb46_1.conda
  hash:
    md5: 02e2b2dfd5ff531cecb04b7dcf7d78dc
    sha256: ad256a39454767c9380c3998529c6c9d0886d532b57cd0b91e9bc77b6f2d32b9
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 12.4.131
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 12.4.131
    cuda-nvvm-tools: 12.4.131
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-tools-12.4.131-hd3aeb46_1.conda
  hash:
    md5: 9b41727a13470f3a268d7dbc258edf47
    sha256: cf9c9d2267bb13abc8fb2aa66f9e8a1f4ac2ac8ec32ac7c3f600364b97bb5713
  category: main
  optional: false
- name: cuda-nvrtc
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-12.4.127-he02047a_2.conda
  hash:
    md5: 80baf6262f4a1a0dde42d85aaa393402
    sha256: c4aba5e152526db7cad7c8a5191497b0c6365c912ed845dc9c427d29893486a1
  category: main
  optional: false
- name: cuda-nvrtc-dev
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: 12.4.127
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-dev-12.4.127-he02047a_2.conda
  hash:
    md5: 8f36381ebd90bcdc38bc9575dcb5b6dc
    sha256: a0ed2a63270e833857902207251d0f2cc7d825bb34ba2ae7196f7d3e9bf99553
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 12.4.131
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvvm-dev_linux-64-12.4.131-ha770c72_1.conda
  hash:
    md5: c43755e0eda247d4a56b31432c63305e
    sha256: 97dbb12ad6f000022a9d87417c2738bc05658c1c9cd195ba422d97bda839c6a8
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 12.4.131
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-impl-12.4.131-h59595ed_1.conda
  hash:
    md5: 9e088b155fd7bacdabebffb5ae089e3f
    sha256: ef340007cb8380e667d34399ebb0d8505c4ff721743643383dafd57192bcb2c6
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 12.4.131
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-tools-12.4.131-h59595ed_1.conda
  hash:
    md5: e08da6770712ca8a8d0ba79de7cdb87f
    sha256: e02ef8d275b4a4498a9038c155cdf75f52bc4958d595f77cfc2596cfa81f5e5e
  category: main
  optional: false
- name: cuda-profiler-api
  version: 12.4.127
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart-dev: ''
    cuda-version: '>=12.4,<12.5.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-profiler-api-12.4.127-ha770c72_2.conda
  hash:
    md5: 2556461a09ab044d217fcc91bacb982b
    sha256: 8b99dc4953041121b6ca41534cb580b89faf4d680ba8c7e30048d10cc11e6fec
  category: main
  optional: false
- name: cuda-version
  version: '12.4'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-version-12.4-h3060b56_3.conda
  hash:
    md5: c9a3fe8b957176e1a8452c6f3431b0d8
    sha256: 571d32fbd0dc8df6e85c14d1757549927e272af9c70b935d7e3a553ab0b0b4da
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
  version: 12.4.5.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: ''
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-12.4.5.8-he02047a_2.conda
  hash:
    md5: d446adae085aa1ff37c44b69988a6f06
    sha256: 168e664423e875f7107697dfa7935399675872ea8abffa92621db98007258d66
  category: main
  optional: false
- name: libcublas-dev
  version: 12.4.5.8
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libcublas: 12.4.5.8
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-dev-12.4.5.8-he02047a_2.conda
  hash:
    md5: d29465460da4ac07f3acde2069f62b68
    sha256: b9ba287dd793cd253b863a3da66e474f9d98457a58de2fcb1167c7db7493bcc7
  category: main
  optional: false
- name: libcufft
  version: 11.2.1.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-11.2.1.3-he02047a_2.conda
  hash:
    md5: d2641a67c207946ef96f1328c4a8e8ed
    sha256: 242e1ed210a85fc0dc2a4e86bf0b75120f1768ab66497502c5e6d69e801bf9dc
  category: main
  optional: false
- name: libcufft-dev
  version: 11.2.1.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libcufft: 11.2.1.3
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-dev-11.2.1.3-he02047a_2.conda
  hash:
    md5: 89118ac97923275916b9b4cae3fca411
    sha256: fd77c25f106601b6d8a7d50f2125c74a75dc85d2ecc298b76af4d1953a012a23
  category: main
  optional: false
- name: libcurand
  version: 10.3.5.147
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-10.3.5.147-he02047a_2.conda
  hash:
    md5: 9c4886d513fd477df88d411cd274c202
    sha256: 7db821fc8f566dbb8d4e40dae62edb07d638db8c028d677a0063ece66872d19c
  category: main
  optional: false
- name: libcurand-dev
  version: 10.3.5.147
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libcurand: 10.3.5.147
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-dev-10.3.5.147-he02047a_2.conda
  hash:
    md5: a98311dca256e6eed9bddbb134093a2d
    sha256: cf537db09364d70a50a37229e583e945f894a33a76314d8562810089644b5202
  category: main
  optional: false
- name: libcusolver
  version: 11.6.1.9
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libcublas: '>=12.4.5.8,<12.5.0a0'
    libcusparse: '>=12.3.1.170,<12.4.0a0'
    libgcc-ng: '>=12'
    libnvjitlink: '>=12.4.127,<13.0.0a0'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-11.6.1.9-he02047a_2.conda
  hash:
    md5: 9f6877f8936be962f598db5e9b8efc51
    sha256: df4f8a94bffb59dc3da28fb5a892c1ef2553f8afd49f141d3e2da8c92f276a56
  category: main
  optional: false
- name: libcusolver-dev
  version: 11.6.1.9
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libcusolver: 11.6.1.9
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-dev-11.6.1.9-he02047a_2.conda
  hash:
    md5: ec94ad1bb7a27aeabb9a759cb538ae37
    sha256: 0987d895770cf68340469313740bbecb77a0e18a6307ae3877ad9849fa32760a
  category: main
  optional: false
- name: libcusparse
  version: 12.3.1.170
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libgcc-ng: '>=12'
    libnvjitlink: '>=12.4.127,<13.0.0a0'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-12.3.1.170-he02047a_2.conda
  hash:
    md5: 1c4c7ff54dc5b947f2ab8f5ff8a28dae
    sha256: f2254e41c93a8c3529690c19350556708182ef699ca658c6554eeb7eb4b8c3de
  category: main
  optional: false
- name: libcusparse-dev
  version: 12.3.1.170
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.4,<12.5.0a0'
    libcusparse: 12.3.1.170
    libgcc-ng: '>=12'
    libnvjitlink: '>=12.4.127,<13.0.0a0'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-dev-12.3.1.170-he02047a_2.conda
  hash:
    md5: 0bdc53d258c3d5906209b86c2406550e
    sha256: 3981c30e198fc7e0b80dfd28894de856aa6395f500d1eba0aca5cd726037a771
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
