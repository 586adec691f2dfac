# The core's own tests, without R. tools/test-core.sh builds and runs them.
cmake_minimum_required(VERSION 3.18)
project(msgm_core CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

option(SANITIZE "Use AddressSanitizer, UBSan and the libraries' assertions" ON)
find_package(Eigen3 3.3 REQUIRED NO_MODULE)
find_package(doctest REQUIRED)
find_package(Threads REQUIRED)

set(source "${CMAKE_CURRENT_SOURCE_DIR}/../../src")
file(GLOB core CONFIGURE_DEPENDS "${source}/core/*/*.cpp")
file(GLOB tests CONFIGURE_DEPENDS "*.cpp")
# As a library, so that only what the tests reach is linked.
add_library(core STATIC ${core})
target_include_directories(core PUBLIC "${source}")
target_compile_definitions(core PUBLIC EIGEN_DONT_PARALLELIZE)
target_link_libraries(core PUBLIC Eigen3::Eigen Threads::Threads)
if(SANITIZE)
  target_compile_definitions(core PUBLIC _GLIBCXX_ASSERTIONS)
  target_compile_options(core PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(core PUBLIC -fsanitize=address,undefined)
endif()

add_executable(core_tests ${tests})
target_link_libraries(core_tests PRIVATE core doctest::doctest)
