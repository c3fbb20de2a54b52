# Made by conda-lock, through scripts/update_locks.py. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: f0e8fb05f3913422b0bd8b1db9b3ebcf519c8a093a6189ad580a86fb6fe5ad33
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
  version: 13.2.75
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cccl_linux-64-13.2.75-ha770c72_0.conda
  hash:
    md5: 2a66581b5e2fba97243e6a7b3ea70061
    sha256: afff92110ab09005b43047128d8c56b49ca96ef6425b2de8121ddf8e5d9c52fd
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-crt-dev_linux-64-13.2.51-ha770c72_0.conda
  hash:
    md5: 6f4a609f3d142d4b22728823955249e9
    sha256: dd9a74a40b196b1ea150b17ca8fb539dd8f75edd349af354a7bae6dbb43e43b4
  category: main
  optional: false
- name: cuda-crt-tools
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-crt-tools-13.2.51-ha770c72_0.conda
  hash:
    md5: a1467c19129362c1c81538ec35779b09
    sha256: b3a0fbf6c0ef9cf88bd2020d46af67334b10317cc6f8781649a61bbcb5677982
  category: main
  optional: false
- name: cuda-cudart
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-13.2.51-hecca717_0.conda
  hash:
    md5: 29f5b46965bd82b0e9cc27a96d13f2bd
    sha256: 9cc44fd4914738a32cf5c801925a08c61ce45b5534833cf1df1621236a9a321d
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 13.2.51
    cuda-cudart-dev_linux-64: 13.2.51
    cuda-cudart-static: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-dev-13.2.51-hecca717_0.conda
  hash:
    md5: 9b35a56418b6cbbde5ea5f7d84c26317
    sha256: f6d81c961b6212389c07ffc9dc1268966db63aa351d46875effee40447eb9dd8
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-dev_linux-64-13.2.51-h376f20c_0.conda
  hash:
    md5: 7e5cf4b991525b7b1a2cfa3f1c81462e
    sha256: 86dd0dc301bab5263d63f13d47b02507e0cf2fd22ff9aefa37dea2dd03c6df83
  category: main
  optional: false
- name: cuda-cudart-static
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-static-13.2.51-hecca717_0.conda
  hash:
    md5: daec4c4dc0355adcdf009dceb3b94259
    sha256: d4a316038b02161e04a864c8cd146d2ec62cbd114eb951197c6ef6042d3c46c4
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-static_linux-64-13.2.51-h376f20c_0.conda
  hash:
    md5: aa9c7d5cd427042ffbd59c9ef6014f98
    sha256: e3cc51809bd8be0a96bbe01a668f08e6e611c8fba60426c4d9f10926f3159456
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart_linux-64-13.2.51-h376f20c_0.conda
  hash:
    md5: 51a1624c7e26d8821b5d959ee7ecb517
    sha256: e1d943a5582c8e171c9dcf2c0c72ddd5bf0a2ac9acd6ed15898d69d618cf53c6
  category: main
  optional: false
- name: cuda-driver-dev
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-driver-dev-13.2.51-hecca717_0.conda
  hash:
    md5: 85d7ced5d90c74a596f82d6cc82e2e95
    sha256: 4f2a105a7fb6c5e9ecba7a67490ef906329b1bbb64e8d77edfa387b6d86c2f7f
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 13.2.75
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-driver-dev_linux-64-13.2.75-h376f20c_0.conda
  hash:
    md5: a3fcf07a7dba934172ad464931773730
    sha256: adf85566baf27c8b05785807d6a21b3bb60264cd1b198a83cef4aac84dd74021
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 13.2.51
    cuda-nvvm-dev_linux-64: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=6'
    libnvptxcompiler-dev_linux-64: 13.2.51
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvcc-dev_linux-64-13.2.51-he91c749_0.conda
  hash:
    md5: a782b3d666cf4c893fe8594582a7643f
    sha256: 1b2b2cc5b5dc24e7781bad5b24e4c6ae448fc07e688464a147b7c48386256f1d
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart: '>=13.2.51,<14.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 13.2.51
    cuda-nvcc-tools: 13.2.51
    cuda-nvvm-impl: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libnvptxcompiler-dev: 13.2.51
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-impl-13.2.51-h85509e4_0.conda
  hash:
    md5: 00497cae2918c937f85fe05914f82136
    sha256: 86c7f65b81f7dd94f285972453079fc26819c11ceb04c42f6f69a57294caf489
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 13.2.51
    cuda-nvvm-tools: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-tools-13.2.51-he02047a_0.conda
  hash:
    md5: 8d79f74f86fe0075ebf9d71c018a0a38
    sha256: 59ff905733d54b786a80126943bc5d0b8637a370175a294ddc114e1178c26a34
  category: main
  optional: false
- name: cuda-nvrtc
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-13.2.51-hecca717_0.conda
  hash:
    md5: 0413baaa73be1a39d5d8e442184acc78
    sha256: 9de235d328b7124f715805715e9918eb7f8aa5b9c56a2afa62b84f84f98077a5
  category: main
  optional: false
- name: cuda-nvrtc-dev
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: 13.2.51
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-dev-13.2.51-hecca717_0.conda
  hash:
    md5: 83535200a9e77165d5291b4ac82ebf6a
    sha256: be60eb4e84ff4846b27b323eca402b075f52caf6c138ebb06268fbaa26ef1879
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvvm-dev_linux-64-13.2.51-ha770c72_0.conda
  hash:
    md5: 57724ac113f7435762d0c39e1b1ad341
    sha256: f00fce92bf7f1da314654f7693f571a014aaa2ba1fae3762634f3e5be254da83
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-impl-13.2.51-h4bc722e_0.conda
  hash:
    md5: 3c3872ff2bd6cc6368dcd4b35bb995f2
    sha256: bea7cbd2ff0f8bf07e0b90d522b4834533b4024237322c09f1b3875970c4abc9
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-tools-13.2.51-h4bc722e_0.conda
  hash:
    md5: 2df6cd3b3d6d1365a2979285703056f9
    sha256: da5fd2dc57df2047215ff76f295685b1e1e586a46c2e46214120458cee18ee80
  category: main
  optional: false
- name: cuda-profiler-api
  version: 13.2.20
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart-dev: ''
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-profiler-api-13.2.20-h7938cbb_0.conda
  hash:
    md5: 90127f6cdd5fb377b844f596af263571
    sha256: 8ddc3b2e353671df4d8edb96214672901ce3e69f155c39391e1ff2f6624ceed4
  category: main
  optional: false
- name: cuda-version
  version: '13.2'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-version-13.2-he2cc418_3.conda
  hash:
    md5: 45676e3dd76b30ec613f1f822d450eff
    sha256: 64aebe8ccb3a2c3ff446d3c0c0e88ef4fdb069a5732c03539bf3a37243c4c679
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
  version: 13.3.0.5
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-nvrtc: ''
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-13.3.0.5-h676940d_0.conda
  hash:
    md5: 622f71d7b869815b6f005acc3b349392
    sha256: 21a3538ea608dbb88cce3c406cb6a61f46538bd31b874bffb1f487f19f513811
  category: main
  optional: false
- name: libcublas-dev
  version: 13.3.0.5
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-crt-dev_linux-64: ''
    cuda-cudart-dev_linux-64: ''
    cuda-version: '>=13.2,<13.3.0a0'
    libcublas: 13.3.0.5
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-dev-13.3.0.5-h676940d_0.conda
  hash:
    md5: 35f4ca8efc470236e21221dcb4dc2978
    sha256: 86d53c8f0cb4d2d3df88c2425762429735a4ae13769ba138320f69fbdbace03d
  category: main
  optional: false
- name: libcufft
  version: 12.2.0.37
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-12.2.0.37-hecca717_0.conda
  hash:
    md5: e7f96ec366228e01de0047d62b94c446
    sha256: 5fef778f1e68d1b0a913d6511bec607137e9d2e8e9e44bc564309712e82440fe
  category: main
  optional: false
- name: libcufft-dev
  version: 12.2.0.37
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libcufft: 12.2.0.37
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-dev-12.2.0.37-hecca717_0.conda
  hash:
    md5: 80dbdb31850360e6d27ad869726ccc03
    sha256: 1338076db80e0212af6bb396fc9d5c5475a15d979a8a028c268c3b37a5640ec6
  category: main
  optional: false
- name: libcurand
  version: 10.4.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-10.4.2.51-h676940d_0.conda
  hash:
    md5: e212e2e729b8e67dbf0a288fb5ed0777
    sha256: 9da49c9402e74798dae01a975eaef340994dffa9721ccf8798a99d6b8e2bab8f
  category: main
  optional: false
- name: libcurand-dev
  version: 10.4.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libcurand: 10.4.2.51
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-dev-10.4.2.51-h676940d_0.conda
  hash:
    md5: 077a2d83749f40a2a4eb73b03d06d3c3
    sha256: 4e611cddb528d49273e302c146024dc5f3431163c706f31e6e036d535563f7c6
  category: main
  optional: false
- name: libcusolver
  version: 12.1.0.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libcublas: '>=13.3.0.5,<13.4.0a0'
    libcusparse: '>=12.7.9.17,<12.8.0a0'
    libgcc: '>=14'
    libnvjitlink: '>=13.2.51,<14.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-12.1.0.51-h676940d_0.conda
  hash:
    md5: e4101982e397fb3a5453e9aac544054e
    sha256: 7a7b6a4ffedb817e3b31f389fc67ec6f3f9ab4391a24c095d33d5b214717c76a
  category: main
  optional: false
- name: libcusolver-dev
  version: 12.1.0.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libcusolver: 12.1.0.51
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-dev-12.1.0.51-h676940d_0.conda
  hash:
    md5: 99b59b0e3e46933f1f1b77e657d425cd
    sha256: e9b3a977544f8bd7fb9f1c007ccfbb1235679e62cdd104eeaf55d2cadfeffc1f
  category: main
  optional: false
- name: libcusparse
  version: 12.7.9.17
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libgcc: '>=14'
    libnvjitlink: '>=13.2.51,<14.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-12.7.9.17-hecca717_0.conda
  hash:
    md5: af78b3e86851ce8a6ec3e40c09857fa7
    sha256: 1df15389e02be3ec83b69b6a8425f2f7034220643f10815c379c760cbd820b55
  category: main
  optional: false
- name: libcusparse-dev
  version: 12.7.9.17
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.2,<13.3.0a0'
    libcusparse: 12.7.9.17
    libgcc: '>=14'
    libnvjitlink: '>=13.2.51,<14.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-dev-12.7.9.17-hecca717_0.conda
  hash:
    md5: 9e2a3c5ccd96df8e4b23ba869c850c00
    sha256: a225318403861ff1357535216ebcce2fc03eba621c7b0d8f93f231c559253ce7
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
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13,<13.3.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libnvjitlink-13.2.51-hecca717_0.conda
  hash:
    md5: 20a82402e6851e5d4e0b13ee1083d370
    sha256: 2ca45a2c9e6cc307cea3c8a1bf27bceb745fa5e1150d7b768b63a781eeaee7a2
  category: main
  optional: false
- name: libnvptxcompiler-dev
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
    libnvptxcompiler-dev_linux-64: 13.2.51
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libnvptxcompiler-dev-13.2.51-ha770c72_0.conda
  hash:
    md5: f16221f700fd30678a8ed0ab2c02bf55
    sha256: 5ff315c17548ae58dd43ed1c98ff8ff0832e09ec050df36469cd440f8913c545
  category: main
  optional: false
- name: libnvptxcompiler-dev_linux-64
  version: 13.2.51
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.2,<13.3.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/libnvptxcompiler-dev_linux-64-13.2.51-ha770c72_0.conda
  hash:
    md5: 12719c0d9a0c04a7f3f6e9a3ce67cc7f
    sha256: 418f84b11dee409e73508781941e5bab4975d58f9dfa45390f569e184d1d2629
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
