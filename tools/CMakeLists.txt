add_executable(specc specc.cpp)
target_link_libraries(specc PRIVATE specc-compiler)
add_dependencies(specc specc-runtime)

foreach(tool report sim tune)
  add_executable(specc-${tool} specc-${tool}.cpp)
  target_link_libraries(specc-${tool} PRIVATE specc-trace)
endforeach()
