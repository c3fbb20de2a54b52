# Made by conda-lock, through scripts/update_locks.py. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: c7b73e6bda70a1f6e50b09904928ede0924c154e996c00344124924b59b2d2c2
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
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cccl_linux-64-12.6.77-ha770c72_0.conda
  hash:
    md5: 365a924cf93535157d61debac807e9e4
    sha256: 00a7de1d084896758dc2d24b1faf4bf59e596790b22a3a08bf163a810bbacde8
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-crt-dev_linux-64-12.6.85-ha770c72_0.conda
  hash:
    md5: 4b14e78e12daa061dcdbe3ceed95cb57
    sha256: 2515c1bddde769ad8628411e08deb31a7eafe6ace9e46bea33a3a99fbb95aea0
  category: main
  optional: false
- name: cuda-crt-tools
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-crt-tools-12.6.85-ha770c72_0.conda
  hash:
    md5: 4ab193b5fcdcf8d7b094221e3977a112
    sha256: 83b6f3332a17bc891f2ecdc9b1424658009e37e14e888d0bd0458b6aa4db59a2
  category: main
  optional: false
- name: cuda-cudart
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 12.6.77
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-12.6.77-h5888daf_0.conda
  hash:
    md5: feb533cb1e5f7ffbbb82d8465e0adaad
    sha256: e7a256a61d5b8c9d7d31932b5f4f35a8fda5a18c789cb971d98dca266fdd8792
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 12.6.77
    cuda-cudart-dev_linux-64: 12.6.77
    cuda-cudart-static: 12.6.77
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-dev-12.6.77-h5888daf_0.conda
  hash:
    md5: 86e47562bfe92a529ae1c75bbcff814b
    sha256: 527329f312ac6feb775e8e4d22d5b634feab2fe5cc8afb15b453d64a773945d9
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-dev_linux-64-12.6.77-h3f2d84a_0.conda
  hash:
    md5: f967e2449b6c066f6d09497fff12d803
    sha256: 60847bd8c74b02ca17d68d742fe545db84a18bf808344eb99929f32f79bffcf9
  category: main
  optional: false
- name: cuda-cudart-static
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 12.6.77
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-static-12.6.77-h5888daf_0.conda
  hash:
    md5: ae37b405ef74e57ef9685fcf820a2dde
    sha256: 79a58bc3eb216dd32f7adb8fe13619c34c23705d997460864293859ecea38f33
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-static_linux-64-12.6.77-h3f2d84a_0.conda
  hash:
    md5: 3ad8eacbf716ddbca1b5292a3668c821
    sha256: aefed29499bdbe5d0c65ca44ef596929cf34cc3014f0ae225cdd45a0e66f2660
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart_linux-64-12.6.77-h3f2d84a_0.conda
  hash:
    md5: 314908ad05e2c4833475a7d93f4149ca
    sha256: cf8433afa236108dba2a94ea5d4f605c50f0e297ee54eb6cb37175fd84ced907
  category: main
  optional: false
- name: cuda-driver-dev
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-driver-dev-12.6.77-h5888daf_0.conda
  hash:
    md5: 42f029040bcf7a8fd0fc4cf82db91a99
    sha256: 2be5376ff696ddc081b083edd76273f1091fe803d40e733136947ef4f5e6afbd
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-driver-dev_linux-64-12.6.77-h3f2d84a_0.conda
  hash:
    md5: f2b7f45acf027c7de8c383b1d2f6a298
    sha256: 0045dfd95c42eee2cf093d0a34bdecf2ecfcf155416adf3f11b01c9efd8c119c
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 12.6.85
    cuda-nvvm-dev_linux-64: 12.6.85
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=6'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvcc-dev_linux-64-12.6.85-he91c749_0.conda
  hash:
    md5: 8d4bca6397374ecbd3001ab4ece3b23d
    sha256: 2f16919e10291d6c39a0d7969b3fe63ca9f7c7ede4798d6882cd74b38219468e
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart: '>=12.6.77,<13.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 12.6.85
    cuda-nvcc-tools: 12.6.85
    cuda-nvvm-impl: 12.6.85
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-impl-12.6.85-h85509e4_0.conda
  hash:
    md5: e5b96d2e34abaa90c0c1c968d02bbc9b
    sha256: 40bb419caa57e641070f6a4679fee902263fff365b1d409fbc169002a7ba90b5
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 12.6.85
    cuda-nvvm-tools: 12.6.85
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-tools-12.6.85-he02047a_0.conda
  hash:
    md5: 30b272fa555944cb44f8d4dc9244abb5
    sha256: 0f8cc474130f9654cacc6e5ff4b62b731da28019c5e28ca318a3e38a84e3b1a8
  category: main
  optional: false
- name: cuda-nvrtc
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-12.6.85-hbd13f7d_0.conda
  hash:
    md5: 9d9909844a0133153d54b6f07283da8c
    sha256: 3ddec2c3b68cea5edba728ffc61a2257300d401d428b9d60aca7363c0c0d4ad5
  category: main
  optional: false
- name: cuda-nvrtc-dev
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: 12.6.85
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-dev-12.6.85-h5888daf_0.conda
  hash:
    md5: a526356b18499e3dbe2b4ae8f7e77213
    sha256: cccf02bca5c7eb037ee77895fb248258b374458ec2ead1b42b2f2a62c1e10cdd
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvvm-dev_linux-64-12.6.85-ha770c72_0.conda
  hash:
    md5: 9c1f1ecfd9990b549312b3206d9c003b
    sha256: f1df1d3ba7a8292d06acca271c5c5793b4b1f25e7c8c005b841f866816edf2c7
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-impl-12.6.85-he02047a_0.conda
  hash:
    md5: 5b72e12459f5deab812cb30b67b64d48
    sha256: 98c1b86b9f6b6a184aabae6ac614ec8e1692cda7e21fe3ff09fab6358364a0b8
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 12.6.85
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-tools-12.6.85-he02047a_0.conda
  hash:
    md5: 0919bdf9454da5eb974e98dd79bf38fe
    sha256: 5c7ab2b1367cefaa15a8d8880e9985ed2753a990765d047df23fa8ddb2ba9e7a
  category: main
  optional: false
- name: cuda-profiler-api
  version: 12.6.77
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart-dev: ''
    cuda-version: '>=12.6,<12.7.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-profiler-api-12.6.77-h7938cbb_0.conda
  hash:
    md5: b051a6584fa2f5d8815f9823d6ffa257
    sha256: 068851d0cc11622f4cec5a4acbd593f494b98fba7dc494c75c03b0fdd8e349c3
  category: main
  optional: false
- name: cuda-version
  version: '12.6'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-version-12.6-h7480c83_3.conda
  hash:
    md5: 1c8b99e65a4423b1e4ac2e4c76fb0978
    sha256: fd9104d73199040285b6a6ad56322b38af04828fabbac1f5a268a83509358425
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
  version: 12.6.4.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: ''
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-12.6.4.1-h5888daf_1.conda
  hash:
    md5: 7718c5dd31ed259736a30b8a1422de70
    sha256: b2b13f16fd91d612ddabc057ad64b256744a86a78cfc423720181444a82de7d6
  category: main
  optional: false
- name: libcublas-dev
  version: 12.6.4.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-dev_linux-64: ''
    cuda-cudart-dev_linux-64: ''
    cuda-version: '>=12.6,<12.7.0a0'
    libcublas: 12.6.4.1
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-dev-12.6.4.1-h5888daf_1.conda
  hash:
    md5: d7c84bdc63481995050f42e37c55f341
    sha256: 5a89870e71348d0aad329f74b3ab0c85fa884dde713b56ded83d937466d89dc9
  category: main
  optional: false
- name: libcufft
  version: 11.3.0.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-11.3.0.4-hbd13f7d_0.conda
  hash:
    md5: a296940fa2e0448d066d03bf6b586772
    sha256: fc64a2611a15db7baef61efee2059f090b8f866d06b8f65808c8d2ee191cf7db
  category: main
  optional: false
- name: libcufft-dev
  version: 11.3.0.4
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libcufft: 11.3.0.4
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-dev-11.3.0.4-h5888daf_0.conda
  hash:
    md5: e51d70f74e9e5241a0bf33fb866e2476
    sha256: 6e102281119d38eef0fee707eaa51254db7e9a76c4a9cec6c4b3a6260a4929fa
  category: main
  optional: false
- name: libcurand
  version: 10.3.7.77
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-10.3.7.77-hbd13f7d_0.conda
  hash:
    md5: d8b8a1e6e6205447289cd09212c914ac
    sha256: 58ee962804a9df475638e0e83f1116bfbf00a5e4681ed180eb872990d49d7902
  category: main
  optional: false
- name: libcurand-dev
  version: 10.3.7.77
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libcurand: 10.3.7.77
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-dev-10.3.7.77-h5888daf_0.conda
  hash:
    md5: 83a87ce38925eb22b509a8aba3ba3aaf
    sha256: 409d598d56536bb23b944dff81508496835ff9f04858cc3c608ba3e34bffb3af
  category: main
  optional: false
- name: libcusolver
  version: 11.7.1.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libcublas: '>=12.6.4.1,<12.7.0a0'
    libcusparse: '>=12.5.4.2,<12.6.0a0'
    libgcc: '>=13'
    libnvjitlink: '>=12.6.85,<13.0.0a0'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-11.7.1.2-h5888daf_1.conda
  hash:
    md5: 200e029abc85b27af8935f8348bee84f
    sha256: 3a8fce3b93a34a8eb2b54e52dece713bc2e73d05bf431464af7fb5a085b6f36c
  category: main
  optional: false
- name: libcusolver-dev
  version: 11.7.1.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libcusolver: 11.7.1.2
    libgcc: '>=13'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-dev-11.7.1.2-h5888daf_1.conda
  hash:
    md5: 2a9339395d087361dc346d0b4826d70b
    sha256: def386ebad6cb61bae970887c83863be1064bfb9416b9a76efc0b6eabf35e08e
  category: main
  optional: false
- name: libcusparse
  version: 12.5.4.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libgcc: '>=13'
    libnvjitlink: '>=12.6.77,<13.0.0a0'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-12.5.4.2-hbd13f7d_0.conda
  hash:
    md5: 8186e9de34f321aa34965c1cb72c0c26
    sha256: 9db5d983d102c20f2cecc494ea22d84c44df37d373982815fc2eb669bf0bd376
  category: main
  optional: false
- name: libcusparse-dev
  version: 12.5.4.2
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.6,<12.7.0a0'
    libcusparse: 12.5.4.2
    libgcc: '>=13'
    libnvjitlink: '>=12.6.77,<13.0.0a0'
    libstdcxx: '>=13'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-dev-12.5.4.2-h5888daf_0.conda
  hash:
    md5: 48de133da2c0d116b3e7053b8c8dff89
    sha256: 9db5e524f101b005c0ada807df1109055285f564e78b19aad87e1db46cb13c9f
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
