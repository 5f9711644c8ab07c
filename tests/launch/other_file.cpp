#include "launch/term.hpp"

namespace sharing {

struct square final : term {
  PAR_FN int at(int x) const override { return x * x; }
};

term_ptr make_square() { return par::make_shared<square>(); }

}  // namespace sharing
