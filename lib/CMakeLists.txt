file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/lib/(Trace|Simulate|Report)/[^/]*$")
add_library(specc-compiler STATIC ${sources})
unite_by_folder(specc-compiler)
# These use Clang's namespace, whose names clash with LLVM's.
set_source_files_properties(Driver/Clang.cpp Driver/Preprocess.cpp Driver/Recorder.cpp
  Driver/Source/Definitions.cpp PROPERTIES UNITY_GROUP Clang)
target_include_directories(specc-compiler PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(specc-compiler SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_definitions(specc-compiler PRIVATE
  SPECC_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}" SPECC_VERSION="${PROJECT_VERSION}")
find_library(CLANG_LIBRARY clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIR})
# Static and hidden, or it would take the place of the copy that Polly has inside LLVM.
find_library(ISL_ARCHIVE libisl.a REQUIRED)
target_link_options(specc-compiler PUBLIC LINKER:--exclude-libs,libisl.a)
target_link_libraries(specc-compiler PUBLIC ${CLANG_LIBRARY} ${ISL_ARCHIVE} gmp LLVM fmt::fmt)

# What --emit-source puts in every folder.
file(GLOB fixed_files CONFIGURE_DEPENDS Emit/folder/* ${PROJECT_SOURCE_DIR}/include/specc/*.h)
file(GLOB_RECURSE runtime_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/*)
set(folder ${SPECC_SHIPPED}/folder)
add_custom_command(OUTPUT ${folder}/rules.mk
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${folder}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/runtime ${folder}/runtime
  COMMAND ${CMAKE_COMMAND} -E rm ${folder}/runtime/CMakeLists.txt
  COMMAND ${CMAKE_COMMAND} -E copy ${fixed_files} ${folder}
  DEPENDS ${fixed_files} ${runtime_files} VERBATIM)
add_custom_target(specc-folder ALL DEPENDS ${folder}/rules.mk)
add_dependencies(specc-compiler specc-folder)

file(GLOB trace_sources CONFIGURE_DEPENDS Explain/*.cpp Trace/*.cpp Simulate/*.cpp Report/*.cpp)
add_library(specc-trace STATIC ${trace_sources})
unite_by_folder(specc-trace)
target_include_directories(specc-trace PUBLIC .)
target_include_directories(specc-trace SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_definitions(specc-trace PRIVATE SPECC_VERSION="${PROJECT_VERSION}")
target_link_libraries(specc-trace PUBLIC specc-runtime-logic LLVM fmt::fmt)
