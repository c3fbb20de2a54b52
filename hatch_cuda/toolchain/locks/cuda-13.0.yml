# Made by conda-lock, through scripts/update_locks.py. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: e54842c426e18e4c47964daa9c16117185457fbff68cb051e21670ff96c4ac9c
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
  version: 13.0.85
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cccl_linux-64-13.0.85-ha770c72_0.conda
  hash:
    md5: 9cdd4053158422e3ef9d7a3feb31e40d
    sha256: a6e372858d440e3adcea6902a013f9e5df5794ac414532bf21340919565406fc
  category: main
  optional: false
- name: cuda-crt-dev_linux-64
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-crt-dev_linux-64-13.0.88-ha770c72_0.conda
  hash:
    md5: 99dddaab1ca61632434f37079fce52e9
    sha256: dff9f97d3c8f47e1e4b6d486401d11a2d8aa9474a07adbd177b042a8cb640e1f
  category: main
  optional: false
- name: cuda-crt-tools
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-crt-tools-13.0.88-ha770c72_0.conda
  hash:
    md5: d72c22960bc7ec9144bedaeb6138a261
    sha256: c7fc9f3c3f0c51678dc92b1caa46dbce35a1dc6e6176771f0a87272a22a35256
  category: main
  optional: false
- name: cuda-cudart
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 13.0.96
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-13.0.96-hecca717_0.conda
  hash:
    md5: b585052893126ed45c015bcab43ff12a
    sha256: 22f6466441812649da65ef47792854e9552e566d7ac6c3682d81dbb480de529c
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 13.0.96
    cuda-cudart-dev_linux-64: 13.0.96
    cuda-cudart-static: 13.0.96
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-dev-13.0.96-hecca717_0.conda
  hash:
    md5: 5e325914e6b2ed97a412e54755268217
    sha256: 5af0357651051bc0a308eb007955d928dd6d6a5aafdc96e2868526fc2c87bda8
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-dev_linux-64-13.0.96-h376f20c_0.conda
  hash:
    md5: 452f0e77df30da17b08e3295ef279df2
    sha256: 9730992d8a9696cb740420a40340e8ae142e26ec42e0cb3a74c6bfb9f3d43d75
  category: main
  optional: false
- name: cuda-cudart-static
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 13.0.96
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-static-13.0.96-hecca717_0.conda
  hash:
    md5: 36d04d463e960a0273fdb788c11b87e4
    sha256: c158fb5fdb660181e480d50dcc9df40febeb313a9bbed71954093305373994ba
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-static_linux-64-13.0.96-h376f20c_0.conda
  hash:
    md5: 3317a47036e9e0c31462454635c50457
    sha256: b1b626540ff0e19f15036433f9c64aad5cc37b503e0cc7cbd4abeef678db63ab
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart_linux-64-13.0.96-h376f20c_0.conda
  hash:
    md5: c4bbc81db4cf35b6766436f2d774ead5
    sha256: a24fc5d9d229328c4165c1e08a53717a804b70832ef5365ed3071c7e8ef2d72f
  category: main
  optional: false
- name: cuda-driver-dev
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-driver-dev-13.0.96-hecca717_0.conda
  hash:
    md5: ae16c85a4cfea7192ee1b323f47fb180
    sha256: cab052b146359daf545eb47e859744fd37e3164f261183e66bfc990350c16ba2
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 13.0.96
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-driver-dev_linux-64-13.0.96-h376f20c_0.conda
  hash:
    md5: f44904debd095f95ad8e523f7d26eff9
    sha256: 00baf846f6e109df717f8b1602118ad1c46e3ba9b1864d676e420e3544d416ac
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-crt-dev_linux-64: 13.0.88
    cuda-nvvm-dev_linux-64: 13.0.88
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=6'
    libnvptxcompiler-dev_linux-64: 13.0.88
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvcc-dev_linux-64-13.0.88-he91c749_0.conda
  hash:
    md5: 592146b39bcd34626389655523d8d39f
    sha256: 9da527d5f0f4aa801d087def466deecec166fe89713aaccb94ef6dc392fcb912
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart: '>=13.0.88,<14.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 13.0.88
    cuda-nvcc-tools: 13.0.88
    cuda-nvvm-impl: 13.0.88
    cuda-version: '>=13.0,<13.1.0a0'
    libnvptxcompiler-dev: 13.0.88
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-impl-13.0.88-h85509e4_0.conda
  hash:
    md5: 5eafe62a4236322ca351653d3dadab20
    sha256: 259e1ae6a7729ef77b515e9a491f9f820ef0db1837b43f7156c58161fdb451ed
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-crt-tools: 13.0.88
    cuda-nvvm-tools: 13.0.88
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=12'
    libstdcxx: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-tools-13.0.88-he02047a_0.conda
  hash:
    md5: 994f869d05c03cc1b5a9fc9911183a62
    sha256: b9cd738b3bb8eeba112c423acc3a922a6526ed6b7c72d1857cf3ade55073dc76
  category: main
  optional: false
- name: cuda-nvrtc
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-13.0.88-hecca717_0.conda
  hash:
    md5: dd4b7cf241cc912e4ade183911c24b7f
    sha256: e84b749251df8111359420c313b800fa896d18d44c07c7c3eec1abd155bb6b69
  category: main
  optional: false
- name: cuda-nvrtc-dev
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: 13.0.88
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-dev-13.0.88-hecca717_0.conda
  hash:
    md5: 439d2e5e7d4c6127672408352b7d2c06
    sha256: dead6966a5fd1e464ed0715a9230998debb3dcc8a43a3b72122dee10a30e00d7
  category: main
  optional: false
- name: cuda-nvvm-dev_linux-64
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvvm-dev_linux-64-13.0.88-ha770c72_0.conda
  hash:
    md5: 155fa228684274e8fe1227186a04d7f2
    sha256: 65b4851cf4ad2fc906875d70ce85faf612d26fc0bb7dfe4266e5cc84994eab23
  category: main
  optional: false
- name: cuda-nvvm-impl
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-impl-13.0.88-h4bc722e_0.conda
  hash:
    md5: bd78fee8953411bfe1e70b184756fa42
    sha256: 1972fd15941a0f33c59e1f6b93045945cb1678b6efa0f8101c1cb24112093af5
  category: main
  optional: false
- name: cuda-nvvm-tools
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvvm-tools-13.0.88-h4bc722e_0.conda
  hash:
    md5: 07a6762db5ed5ff0887a24ad1675375b
    sha256: 248e9c7df5fe8aebe403dadc3ae79ae710d518d760ea9c0e9714c3b5e21800a5
  category: main
  optional: false
- name: cuda-profiler-api
  version: 13.0.85
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart-dev: ''
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-profiler-api-13.0.85-h7938cbb_0.conda
  hash:
    md5: 75b368c712f1d054c22990f6e8afec50
    sha256: 7a364343eb7684421776706c7c76b0fdeb80968ea7fec89d8bc2b096ea279d56
  category: main
  optional: false
- name: cuda-version
  version: '13.0'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-version-13.0-hc7b4dd1_3.conda
  hash:
    md5: 2f875735837c072c78894980f96c50df
    sha256: b0511bf95bf784096866c8add22afe365ff534c5d87f033119653d6d3c57d4bc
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
  version: 13.1.0.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-nvrtc: ''
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-13.1.0.3-h676940d_0.conda
  hash:
    md5: 2d63404dd7970ff293a1223a9bea57d0
    sha256: 95815de44cab985f15de39b526fff06e9bdaecb5d644d0f2b13854088ebbbaed
  category: main
  optional: false
- name: libcublas-dev
  version: 13.1.0.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-crt-dev_linux-64: ''
    cuda-cudart-dev_linux-64: ''
    cuda-version: '>=13.0,<13.1.0a0'
    libcublas: 13.1.0.3
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-dev-13.1.0.3-h676940d_0.conda
  hash:
    md5: e9568aa14fa0ea24c9654610c51a5104
    sha256: d56ac7ec0071a9de110172d194284ce10a3d5883ed0da50af8b21c23f918db50
  category: main
  optional: false
- name: libcufft
  version: 12.0.0.61
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-12.0.0.61-hecca717_0.conda
  hash:
    md5: 4514f35c90abc59a9de5bfd95b47b768
    sha256: 4a5cf8480063bad90408dedc81c86557ee26a3fc8ddfbee3918e48938510e0ee
  category: main
  optional: false
- name: libcufft-dev
  version: 12.0.0.61
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libcufft: 12.0.0.61
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-dev-12.0.0.61-hecca717_0.conda
  hash:
    md5: 818330fa0d1cb5bf9079f57faff906c2
    sha256: cf7be829e3f8c8c9c81f1ad94621dce06281189a453ef97165df41bb4941a654
  category: main
  optional: false
- name: libcurand
  version: 10.4.0.35
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-10.4.0.35-h676940d_1.conda
  hash:
    md5: 0fbddc6e0a54358e806221f9bd5a4f83
    sha256: 803570e401b3841ba426163f941a89e255d8408efff83fcdfee37214e5f92927
  category: main
  optional: false
- name: libcurand-dev
  version: 10.4.0.35
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libcurand: 10.4.0.35
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-dev-10.4.0.35-h676940d_1.conda
  hash:
    md5: a2e7bd789f12f442fb89878bf9889a7e
    sha256: 9f8cd71ba7a4a61e3788895ee1f60d10970318e27aa624c90c175954df89cdc1
  category: main
  optional: false
- name: libcusolver
  version: 12.0.4.66
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libcublas: '>=13.1.0.3,<13.2.0a0'
    libcusparse: '>=12.6.3.3,<12.7.0a0'
    libgcc: '>=14'
    libnvjitlink: '>=13.0.88,<14.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-12.0.4.66-h676940d_1.conda
  hash:
    md5: d9c8261663d618931fcb36d18dd5b8e4
    sha256: f4b0027bb381ca46368ee65a24c0337b80ef32eda2d8b7a686d51661549a8d23
  category: main
  optional: false
- name: libcusolver-dev
  version: 12.0.4.66
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.28,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libcusolver: 12.0.4.66
    libgcc: '>=14'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-dev-12.0.4.66-h676940d_1.conda
  hash:
    md5: 573f711831106d76499ed3f70bddb209
    sha256: 34287ec09a3baa32a7583a100911be4aa945851fdfa4435ef6bbb416482a49b0
  category: main
  optional: false
- name: libcusparse
  version: 12.6.3.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libgcc: '>=14'
    libnvjitlink: '>=13.0.39,<14.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-12.6.3.3-hecca717_0.conda
  hash:
    md5: f7f23c4eff0af4557364279d3effe8b7
    sha256: b92a14a7fa4d22acd794c96c41d2299573de1ac6261900c15a0c023e59bf0b2c
  category: main
  optional: false
- name: libcusparse-dev
  version: 12.6.3.3
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=13.0,<13.1.0a0'
    libcusparse: 12.6.3.3
    libgcc: '>=14'
    libnvjitlink: '>=13.0.39,<14.0a0'
    libstdcxx: '>=14'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-dev-12.6.3.3-hecca717_0.conda
  hash:
    md5: 45be38c6ffad324e59da2e2179f67d67
    sha256: b94b6e57b6f96bf39b55ea108f8bf4ee68bbcf27c8a6f891fe26828661deec78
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
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
    libnvptxcompiler-dev_linux-64: 13.0.88
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libnvptxcompiler-dev-13.0.88-ha770c72_0.conda
  hash:
    md5: 60fe2b4386aa893d66dea5b01326b3a6
    sha256: 23990b93978cc18a316e31fe71f7a8bf5e1c54d561c73cad36a583aaef510b44
  category: main
  optional: false
- name: libnvptxcompiler-dev_linux-64
  version: 13.0.88
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=13.0,<13.1.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/libnvptxcompiler-dev_linux-64-13.0.88-ha770c72_0.conda
  hash:
    md5: d9b0c4f42d730faf187ea126e075fe5f
    sha256: fa318fe80e61e698db006103e6daaf1b8318db1974f332df8c8e2b698f987cfc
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
