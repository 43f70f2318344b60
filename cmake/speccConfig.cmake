# specc_add_executable(NAME SOURCES...) adds an ordinary executable target that specc compiles and
# links. NAME_slave appears beside it, and must be installed with it.
function(specc_add_executable name)
  get_filename_component(launcher "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../specc/launch" ABSOLUTE)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES C_COMPILER_LAUNCHER "${launcher}" C_LINKER_LAUNCHER "${launcher}")
endfunction()
