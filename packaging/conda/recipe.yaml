# rattler-build's recipe. One package serves every back end, since the library is plain C++.
package:
  name: par
  version: 0.3.0

source:
  path: ../..

build:
  script:
    - cmake -B conda-build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release -DPAR_BACKEND=cpu -DPAR_EXAMPLES=OFF -DPAR_BOOST_CONTEXT=OFF
    - cmake --build conda-build --target install

requirements:
  build:
    - ${{ compiler("cxx") }}
    - cmake >=3.22
    - ninja

tests:
  - script:
      - cmake -S $PREFIX/share/doc/par/starter -B starter -G Ninja -DPAR_BACKEND=cpu
      - cmake --build starter
      - starter/app
    requirements:
      run:
        - ${{ compiler("cxx") }}
        - cmake >=3.22
        - ninja

about:
  summary: Moves a threaded C++ loop to the GPU without CUDA code
