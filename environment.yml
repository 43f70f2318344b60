# What building and running specc takes, for users without root. tools/bootstrap uses it.
name: specc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - clang=19
  - clangdev=19
  - clangxx=19
  - cmake>=3.25
  - fmt>=9,<11
  - gmp
  - isl
  - libgcc-devel_linux-64=14
  - libstdcxx-devel_linux-64=14
  - libxml2-devel
  - llvm-tools=19
  - llvmdev=19
  - ninja
  - openmpi
  - sysroot_linux-64=2.34
  - xxhash
  - zlib
