file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /loopback/Bind.cpp$)
# The parts that need no running program. The simulator and the unit tests link them too.
file(GLOB logic CONFIGURE_DEPENDS cluster/Directory.cpp cluster/Pages.cpp engine/*.cpp policy/*.cpp
  inplace/StridedInterval.cpp inplace/AccessSet.cpp inplace/Envelope.cpp inplace/Skew.cpp
  library/Conversion.cpp memory/Digest.cpp platform/Arenas.cpp platform/System.cpp
  slave/Owners.cpp slave/TaskHeap.cpp support/*.cpp telemetry/CallTree.cpp telemetry/Counts.cpp telemetry/Timeline.cpp)
add_library(specc-runtime-logic STATIC ${logic})
unite_by_folder(specc-runtime-logic)
# clang-tidy sees them once, as parts.
set_target_properties(specc-runtime-logic PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(specc-runtime-logic PUBLIC . ${PROJECT_SOURCE_DIR}/include)

add_library(specc-runtime-parts OBJECT ${sources})
unite_by_folder(specc-runtime-parts)
# Programs are linked without a sanitizer's runtime.
target_compile_options(specc-runtime-parts PRIVATE -fno-sanitize=all)

# Every program carries this library, so that a pair of executables is all that must be shipped.
add_library(specc-loopback MODULE loopback/Bind.cpp)
target_compile_options(specc-loopback PRIVATE -fno-sanitize=all)
target_link_options(specc-loopback PRIVATE
  -fno-sanitize=all -nostartfiles -s LINKER:--as-needed,-z,noseparate-code)
set(loopback ${CMAKE_CURRENT_BINARY_DIR}/libspecc-loopback.so)
set_source_files_properties(cluster/MpiSettings.cpp PROPERTIES
  OBJECT_DEPENDS ${loopback} COMPILE_DEFINITIONS SPECC_LOOPBACK_LIBRARY="${loopback}")
add_dependencies(specc-runtime-parts specc-loopback)

target_include_directories(specc-runtime-parts PUBLIC . ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(cluster/MpiLibrary.cpp PROPERTIES
  COMPILE_DEFINITIONS SPECC_OPEN_MPI="${OPEN_MPI}")
# It runs before the program's constructors and after its exit handlers.
target_compile_options(specc-runtime-parts PRIVATE
  -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections
  -fno-c++-static-destructors -Wglobal-constructors)

# One object that holds its C++ library and shows only the ABI's names, so that
# a C program links it with a C compiler and none of its names can clash. Only GNU ld can
# dissolve section groups, which would otherwise be merged with a C++ object's own.
set(merged ${CMAKE_CURRENT_BINARY_DIR}/merged.o)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
  OUTPUT_VARIABLE cxx_library OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libgcc_eh.a
  OUTPUT_VARIABLE unwinder OUTPUT_STRIP_TRAILING_WHITESPACE)
add_custom_command(OUTPUT ${SPECC_SHIPPED}/runtime.o
  COMMAND ${GNU_LINKER} -r --force-group-allocation -T ${CMAKE_CURRENT_SOURCE_DIR}/own.ld -o ${merged}
    $<TARGET_OBJECTS:specc-runtime-parts> ${cxx_library} ${unwinder}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy --wildcard --keep-global-symbol=specc_*
    --keep-global-symbol=__wrap_* ${merged} ${SPECC_SHIPPED}/runtime.o
  DEPENDS $<TARGET_OBJECTS:specc-runtime-parts> own.ld
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(specc-runtime ALL DEPENDS ${SPECC_SHIPPED}/runtime.o)
add_dependencies(specc-runtime specc-runtime-parts)

configure_file(${PROJECT_SOURCE_DIR}/include/specc/abi.h
  ${SPECC_SHIPPED}/include/specc/abi.h COPYONLY)
