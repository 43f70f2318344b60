find_package(GTest REQUIRED)
find_package(Python3 REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit-tests ${unit_sources})
unite_by_folder(unit-tests)
target_link_libraries(unit-tests PRIVATE specc-trace GTest::gtest_main)
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME unit COMMAND unit-tests)

find_file(LIT lit.py REQUIRED HINTS ${LLVM_INSTALL_PREFIX}/build/utils/lit)
add_test(NAME lit COMMAND Python3::Interpreter ${LIT} --verbose --workers 1 ${CMAKE_CURRENT_SOURCE_DIR}
  -Dbin=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} -Dllvm=${LLVM_TOOLS_BINARY_DIR}
  -Dwork=${CMAKE_CURRENT_BINARY_DIR}/lit)
# Slaves under the default policy, and observers, take only cores that nobody else wants.
set_tests_properties(lit PROPERTIES RUN_SERIAL ON)

function(add_sample name sample)
  add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/same_output.py
    $<TARGET_FILE:specc> ${sample} ${ARGN})
endfunction()

file(GLOB samples CONFIGURE_DEPENDS hazards/* faults/* outlining/* library/* process/* styles/*.c ${PROJECT_SOURCE_DIR}/examples/*.c)
# Its output may differ by design. runtime/tolerance.test covers it.
list(FILTER samples EXCLUDE REGEX huffman)
foreach(sample ${samples})
  get_filename_component(name ${sample} NAME_WE)
  add_sample(sample.${name} ${sample})
  # Fused multiply-add and wide vectors change what bit-exact means.
  if(name MATCHES "^float_|^montecarlo$|^barnes_hut$|^jacobi$")
    add_sample(native.${name} ${sample} --flags=-march=native)
    add_sample(unoptimized.${name} ${sample} --flags=-O0)
  endif()
endforeach()

function(add_script name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script}
    $<TARGET_FILE:specc> ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_script(random-loops random_loops.py 0 60)
foreach(kind read write add_4)
  add_script(random-loops-without-${kind} random_loops.py 0 2 --without ${kind} --timeout 5)
endforeach()
add_script(random-nests random_nests.py 0 8)
# Polly would merge two loops of the first, and crash on the second.
foreach(seed 1021 1069)
  add_script(random-nests-${seed} random_nests.py ${seed})
endforeach()
add_script(csmith csmith.py 0 20)
add_script(faults faults.py 0 14)
add_script(endings endings.py)
add_script(hosts hosts.py)
add_script(launchers launchers.py)

file(GLOB driver_groups CONFIGURE_DEPENDS driver/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${driver_groups})
foreach(group ${driver_groups})
  file(STRINGS ${group} cases REGEX "^case_")
  string(REGEX MATCHALL "case_[a-z_]+" cases "${cases}")
  list(TRANSFORM cases REPLACE "^case_" "")
  foreach(case ${cases})
    add_test(NAME driver.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/driver/run $<TARGET_FILE:specc> ${case})
  endforeach()
endforeach()

# A fault of the compiler fails a test, where a user would get a sequential program.
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT SPECC_SELF_CHECK=1)
