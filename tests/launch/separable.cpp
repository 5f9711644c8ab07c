// Built with separable compilation.
#include "launch/term.hpp"
#include "support/support.hpp"

TEST_CASE("a loop calls the virtual functions of a class from another file") {
  const sharing::term_ptr square = sharing::make_square();
  CHECK(par::sum<int>(10, [=] PAR_FN(int i) { return square->at(i); }) == 285);
}
