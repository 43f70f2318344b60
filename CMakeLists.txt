cmake_minimum_required(VERSION 3.25)

# The runtime uses Clang's preserve_most calling convention.
set(CMAKE_C_COMPILER clang-19 CACHE STRING "C compiler")
set(CMAKE_CXX_COMPILER clang++-19 CACHE STRING "C++ compiler")
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Release flags")
project(specc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# libstdc++ 12 calls a function that it deprecates itself, in every stable sort.
add_compile_options(-Wno-deprecated-declarations)

# Nothing is taken because it comes first on PATH or is the system's default alternative.
set(CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH OFF)
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(fmt REQUIRED)
find_library(OPEN_MPI libmpi.so.40 REQUIRED)
set(CMAKE_AR ${LLVM_TOOLS_BINARY_DIR}/llvm-ar)
set(CMAKE_RANLIB ${LLVM_TOOLS_BINARY_DIR}/llvm-ranlib)
find_program(GNU_LINKER ld.bfd REQUIRED)
add_link_options(--ld-path=${GNU_LINKER})

# The compiler finds these files from its own path.
set(SPECC_SHIPPED ${PROJECT_BINARY_DIR}/lib/specc)

# Most of the time of the compiler and of clang-tidy goes to headers, so they read each folder as one
# unit. A private name must therefore be unique within its folder.
option(SPECC_UNITY "Compile each folder as one unit" ON)
function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SPECC_UNITY} UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

add_subdirectory(lib lib.build)
add_subdirectory(runtime)
add_subdirectory(tools)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()

include(cmake/Install.cmake)
