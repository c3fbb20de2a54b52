# Made by conda-lock, through scripts/update_locks.py. Do not edit.
version: 1
metadata:
  content_hash:
    linux-64: dcb2c3990e97dc1aa9b76c4f63566cd6f750a2ba6c7bed2b2da4fbec972591a0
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
  version: 12.1.109
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.1,<12.2.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cccl_linux-64-12.1.109-ha770c72_0.conda
  hash:
    md5: d640e026b9bddf5341a053cbf38aad7d
    sha256: 3a9888c614487ef04aa41ec4ea1305029553b0601df76c93e8772a41a0adba51
  category: main
  optional: false
- name: cuda-cudart
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart_linux-64: 12.1.105
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-12.1.105-hd3aeb46_0.conda
  hash:
    md5: e2ab3aeff4d18c82b3e7025a2ec3cecc
    sha256: a5445de08c22aa6e6ee1ad45875d6dbb745a5757d246888d1fb7edd8e25804f1
  category: main
  optional: false
- name: cuda-cudart-dev
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: 12.1.105
    cuda-cudart-dev_linux-64: 12.1.105
    cuda-cudart-static: 12.1.105
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-dev-12.1.105-hd3aeb46_0.conda
  hash:
    md5: ba2ee80dc44b4de42041a874b5ab85cf
    sha256: 9080692d655be61de9a7bf9fa09b28b88871acaa86552dd449c5ca88693cfa1a
  category: main
  optional: false
- name: cuda-cudart-dev_linux-64
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cccl_linux-64: ''
    cuda-cudart-static_linux-64: ''
    cuda-cudart_linux-64: ''
    cuda-version: '>=12.1,<12.2.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-dev_linux-64-12.1.105-h59595ed_0.conda
  hash:
    md5: 62288e4d8c7ae6794a7989d62529e067
    sha256: f93b346839bced489bb478dfc960de91cd88f8960c5d1e6043131eedb20b51f5
  category: main
  optional: false
- name: cuda-cudart-static
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart-static_linux-64: 12.1.105
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-cudart-static-12.1.105-hd3aeb46_0.conda
  hash:
    md5: 29e15ce1da487d2b68c24bad00a35cf9
    sha256: 308be4ffed7e3c0e5ea3d1eb820db23debd7080c2f87e758747546ab4e45d9e8
  category: main
  optional: false
- name: cuda-cudart-static_linux-64
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.1,<12.2.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart-static_linux-64-12.1.105-h59595ed_0.conda
  hash:
    md5: 37e192a1d033171e9a5830075825eb5f
    sha256: 0b3744f02967b1c8863eaac64ce79c403cdf71b3a34231385032d45102b1ef92
  category: main
  optional: false
- name: cuda-cudart_linux-64
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.1,<12.2.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-cudart_linux-64-12.1.105-h59595ed_0.conda
  hash:
    md5: f8229a887df2311217d1528cc205073b
    sha256: 08283c44d3dcaeba7dfc6757705937366780885ec2e04d0b81394c1b0ca1a089
  category: main
  optional: false
- name: cuda-driver-dev
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-driver-dev_linux-64: ''
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-driver-dev-12.1.105-hd3aeb46_0.conda
  hash:
    md5: 578428d046e59baac4d0c53191c645f1
    sha256: 575cca34c10f907b9672ea85185a42f822561150f22045ba8259b7fea5171fab
  category: main
  optional: false
- name: cuda-driver-dev_linux-64
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.1,<12.2.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-driver-dev_linux-64-12.1.105-h59595ed_0.conda
  hash:
    md5: 14705fb9080b1cdbbd11a3015182c8a1
    sha256: 9edbdac958812531c8544236a16879205307c1c963eb4042693266e03f8a1933
  category: main
  optional: false
- name: cuda-nvcc-dev_linux-64
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=6'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-nvcc-dev_linux-64-12.1.105-ha770c72_0.conda
  hash:
    md5: 27af6bf4fbbeb2741d5b4014a5d4e646
    sha256: 8a7b97eabda9109be439ea035a61eb1e0eced20710b463f83d9e24ec42ddddd0
  category: main
  optional: false
- name: cuda-nvcc-impl
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-cudart: '>=12.1.105,<13.0a0'
    cuda-cudart-dev: ''
    cuda-nvcc-dev_linux-64: 12.1.105
    cuda-nvcc-tools: 12.1.105
    cuda-version: '>=12.1,<12.2.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-impl-12.1.105-hd3aeb46_0.conda
  hash:
    md5: 8733d7dd59832272692334332e224629
    sha256: b5e3c5c4a0345d22fa99e3e933f2a0d059fc62fad6c59cabdb6b18a308177cde
  category: main
  optional: false
- name: cuda-nvcc-tools
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvcc-tools-12.1.105-hd3aeb46_0.conda
  hash:
    md5: 0dd0033a775adab7d8ffc559e0a5f826
    sha256: 7c26403ff51f787e91bff8e3bd5f40abc7d2e4e4297a1e5590ab4d0067435e41
  category: main
  optional: false
- name: cuda-nvrtc
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-12.1.105-hd3aeb46_0.conda
  hash:
    md5: 361041b17b31f25e60ac43127f52bd3a
    sha256: 8ff7ac4a41f46c1a1ecaf414572280d1a1e87e93c0522f1b9087db51b18f5bd6
  category: main
  optional: false
- name: cuda-nvrtc-dev
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: 12.1.105
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-nvrtc-dev-12.1.105-hd3aeb46_0.conda
  hash:
    md5: 61656359894dc7a53687a2c79598cb72
    sha256: b539c5744c4217d9cccc11e60122b90b59cadec9220de176df088295be76ce3d
  category: main
  optional: false
- name: cuda-profiler-api
  version: 12.1.105
  manager: conda
  platform: linux-64
  dependencies:
    cuda-cudart-dev: ''
    cuda-version: '>=12.1,<12.2.0a0'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/cuda-profiler-api-12.1.105-ha770c72_0.conda
  hash:
    md5: c7a6ffb7849e9e5a3471f60c576fe598
    sha256: 3729da8871436ade81a62a2f02c36148b9dd4e21bdf7c7af8555c0d67a7f9143
  category: main
  optional: false
- name: cuda-version
  version: '12.1'
  manager: conda
  platform: linux-64
  dependencies: {}
  url: $CONDA_CHANNEL_ALIAS/conda-forge/noarch/cuda-version-12.1-h1d6eff3_3.conda
  hash:
    md5: 913018efd4acd03c48f15cb60d2bbf97
    sha256: ecca7ab9f8ee23cb7a8b75f47e901d03b57adc7bc2d530ac0091dae31738c303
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
  version: 12.1.3.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-nvrtc: ''
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-12.1.3.1-hd3aeb46_0.conda
  hash:
    md5: f22233f4a267fd99d22ff1660cbe7f28
    sha256: 3a10e7cdcbb4b105f48a5c3a5b8faf983a961014cee485007cebd03ddc2f2ebf
  category: main
  optional: false
- name: libcublas-dev
  version: 12.1.3.1
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libcublas: 12.1.3.1
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcublas-dev-12.1.3.1-hd3aeb46_0.conda
  hash:
    md5: 1daff8f7615fd785839967250fa9607e
    sha256: 6ec989f24e8763441ab43e1355d511a8b7519325f2d19dbf2be5db5c91bf3371
  category: main
  optional: false
- name: libcufft
  version: 11.0.2.54
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-11.0.2.54-hd3aeb46_0.conda
  hash:
    md5: b3dca788a85cf02c4760e5c671d8b699
    sha256: d2360c4f8111071eb2a5a427942f330b73cc6f9df38bb3194ae111bf58239fa0
  category: main
  optional: false
- name: libcufft-dev
  version: 11.0.2.54
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libcufft: 11.0.2.54
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcufft-dev-11.0.2.54-hd3aeb46_0.conda
  hash:
    md5: 3be2d81c099552d3802083a741466c83
    sha256: 44af4eac2872b172d4eb80b1c8f5b0cf2efd9bf0a0595caa71a52e651dac4dff
  category: main
  optional: false
- name: libcurand
  version: 10.3.2.106
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-10.3.2.106-hd3aeb46_0.conda
  hash:
    md5: 1bd892b578e3bfb7fb482c943ed3d904
    sha256: 42a2aecc767f2df1212191b341047abd52daecf3869b956bcceaf192497970f1
  category: main
  optional: false
- name: libcurand-dev
  version: 10.3.2.106
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libcurand: 10.3.2.106
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcurand-dev-10.3.2.106-hd3aeb46_0.conda
  hash:
    md5: 1c62f5ddc2f8cb754e52d13d77d77f52
    sha256: 55e0cca43e8a78d95be3797a7dc514f6ffe9a34c864ab25d3cb567579245b1b1
  category: main
  optional: false
- name: libcusolver
  version: 11.4.5.107
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libcublas: '>=12.1.3.1,<12.2.0a0'
    libcusparse: '>=12.1.0.106,<12.2.0a0'
    libgcc-ng: '>=12'
    libnvjitlink: '>=12.1.105,<13.0.0a0'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-11.4.5.107-hd3aeb46_0.conda
  hash:
    md5: 7cf47173f3ca096a76974423a56b2162
    sha256: befd00e435c5d5395bc2adba159d9a966f96f3d4d0c794cf6c27f01fbce99418
  category: main
  optional: false
- name: libcusolver-dev
  version: 11.4.5.107
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libcusolver: 11.4.5.107
    libgcc-ng: '>=12'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusolver-dev-11.4.5.107-hd3aeb46_0.conda
  hash:
    md5: 58055ad95a9f20f3e658b5857f7843af
    sha256: 1b24fbf35d5102ecf8d7c39c54262755c305135f4df06db969c66f60d82ae379
  category: main
  optional: false
- name: libcusparse
  version: 12.1.0.106
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libgcc-ng: '>=12'
    libnvjitlink: '>=12.1.105,<13.0.0a0'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-12.1.0.106-hd3aeb46_0.conda
  hash:
    md5: 2294d4ff402737062b96a6d7b76ef952
    sha256: 758ca7589cf36ab0c7be118a36d1d0075aaa31a32962b84977b966a57a6a2be3
  category: main
  optional: false
- name: libcusparse-dev
  version: 12.1.0.106
  manager: conda
  platform: linux-64
  dependencies:
    __glibc: '>=2.17,<3.0.a0'
    cuda-version: '>=12.1,<12.2.0a0'
    libcusparse: 12.1.0.106
    libgcc-ng: '>=12'
    libnvjitlink: '>=12.1.105,<13.0.0a0'
    libstdcxx-ng: '>=12'
  url: $CONDA_CHANNEL_ALIAS/conda-forge/linux-64/libcusparse-dev-12.1.0.106-hd3aeb46_0.conda
  hash:
    md5: f160e2cdd9d31d4d3cf8d3bc914ce317
    sha256: f71e1c5e83ffc9205116a688878f29b7f9da61aff5752a4001261ec5d2d9614d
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
